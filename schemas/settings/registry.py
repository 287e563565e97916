"""Settings of the schema registry that a studio's Avro or Protobuf records refer to."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class RegistrySettings(Section, frozen=True):
    url: Annotated[
        str,
        doc("The [schema registry](../data/logs.md#avro-and-protobuf); separate several by commas"),
    ] = ""
    username: Annotated[str, doc("The user or API key, for HTTP basic authentication")] = ""
    password: Annotated[str, doc("Its password or secret")] = ""
    ssl_ca_location: Annotated[str, doc("A PEM file of the CAs to trust; else public ones")] = ""
    ssl_certificate_location: Annotated[str, doc("A PEM file with the client certificate")] = ""
    ssl_key_location: Annotated[str, doc("A PEM file with its key, if that lies apart")] = ""
    ssl_key_password: Annotated[str, doc("The key's password, if it is encrypted")] = ""

    def __repr__(self) -> str:
        """Leaves out the passwords, and the URL, into which one may have been typed."""
        return "RegistrySettings(...)"
