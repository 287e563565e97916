"""Servers that ask who is there. Every secret holds MARK, so that one search finds any of them."""

import asyncio
import hashlib
import ssl
import threading
from contextlib import contextmanager, suppress

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol.admin import CreateAclsRequest

from scripts import servers

MARK = "hushhush"
KAFKA_PASSWORD = f"{MARK}-kafka@/%"
KEY_PASSWORD = f"{MARK}-key"
STORE_PASSWORD = f"p@{MARK}/%41#?:ü密 {MARK}"

LISTENERS = {
    "LOGIN": "SASL_SSL",
    "CLEAR": "SASL_PLAINTEXT",
    "MUTUAL": "SSL",
    "MISNAMED": "SSL",
}
PROPERTIES = """
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,{protocols}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
ssl.keystore.type=PEM
ssl.keystore.location={folder}/server.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/ca.crt
ssl.principal.mapping.rules=RULE:^CN=(.*)$/$1/
listener.name.mutual.ssl.client.auth=required
listener.name.misnamed.ssl.keystore.location={folder}/misnamed.pem
sasl.enabled.mechanisms=PLAIN
listener.name.login.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.login.plain.sasl.jaas.config={plain}
listener.name.login.scram-sha-256.sasl.jaas.config={scram}
listener.name.login.scram-sha-512.sasl.jaas.config={scram}
listener.name.clear.plain.sasl.jaas.config={plain}
"""
MODULES = "org.apache.kafka.common.security"

# Kafka's numbers for them.
TOPIC, GROUP, TRANSACTIONAL_ID = 2, 3, 5
READ, WRITE, CREATE, DESCRIBE_CONFIGS = 3, 4, 5, 10
PREFIXED, ALLOW = 4, 3


@contextmanager
def guarded_kafka(certificates):
    """The address of each listener. The user `game` can log in, and has no rights yet."""
    ports = servers.free_ports(len(LISTENERS))
    addresses = {name: f"127.0.0.1:{port}" for name, port in zip(LISTENERS, ports, strict=True)}
    properties = PROPERTIES.format(
        protocols=",".join(map(":".join, LISTENERS.items())),
        folder=certificates,
        plain=f'{MODULES}.plain.PlainLoginModule required user_game="{KAFKA_PASSWORD}";',
        scram=f"{MODULES}.scram.ScramLoginModule required;",
    )
    users = [f"SCRAM-SHA-{bits}=[name=game,password={KAFKA_PASSWORD}]" for bits in (256, 512)]
    listeners = list(map("://".join, addresses.items()))
    with servers.kafka_server(listeners, properties, users) as kafka:
        yield addresses | {"PLAINTEXT": kafka.address}


def grant(broker, prefix):
    """Give `game` the rights that docs/running/security.md lists, and no more."""
    rights = [(TOPIC, f"{prefix}.", right) for right in (READ, WRITE, CREATE, DESCRIBE_CONFIGS)]
    rights += [(GROUP, prefix, READ), (TRANSACTIONAL_ID, f"{prefix}.", WRITE)]

    async def create():
        admin = AIOKafkaAdminClient(bootstrap_servers=broker)
        await admin.start()
        try:
            for kind, name, right in rights:
                request = CreateAclsRequest(kind, name, PREFIXED, "User:game", "*", right, ALLOW)
                ((code, reason),) = (await admin._send_request(request)).creation_responses
                assert not code, reason
        finally:
            await admin.close()

    asyncio.run(create())


def guarded_clickhouse(users):
    """Its user `game` has STORE_PASSWORD. `users` is an empty folder."""
    digest = hashlib.sha256(STORE_PASSWORD.encode()).hexdigest()
    (users / "game.xml").write_text(
        f"<clickhouse><users><game><password_sha256_hex>{digest}</password_sha256_hex>"
        "<networks><ip>127.0.0.1</ip></networks><profile>default</profile>"
        "</game></users></clickhouse>"
    )
    return servers.clickhouse_server(users)


@contextmanager
def behind_tls(port, identity):
    """The address of a TLS proxy before a local port. The throwaway ClickHouse is given no TLS."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity)

    async def pour(source, sink):
        with suppress(OSError):
            while data := await source.read(1 << 16):
                sink.write(data)
        sink.close()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pour(from_client, to_server), pour(from_server, to_client))

    with asyncio.Runner() as runner:
        server = runner.run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=context))
        loop = runner.get_loop()
        (thread := threading.Thread(target=loop.run_forever)).start()
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
