"""Throwaway certificates, made by the `openssl` program."""

import subprocess


def certify(folder, name, *, by=None, host=None, password=None):
    """Write NAME.crt and NAME.key, and both as NAME.pem. Without `by`, it is a CA."""
    line = f"openssl req -x509 -days 2 -subj /CN={name} -keyout {name}.key -out {name}.crt".split()
    line += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    line += ["-passout", f"pass:{password}"] if password else ["-nodes"]
    if by:
        line += ["-CA", f"{by}.crt", "-CAkey", f"{by}.key", "-addext", "basicConstraints=CA:false"]
    else:
        line += ["-addext", "keyUsage=critical,keyCertSign"]
    if host:
        line += ["-addext", f"subjectAltName={host}"]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)
    both = b"".join((folder / f"{name}.{part}").read_bytes() for part in ("key", "crt"))
    (folder / f"{name}.pem").write_bytes(both)
