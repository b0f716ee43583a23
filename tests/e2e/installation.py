"""The build as `meson install` leaves it, and what it takes to compile against that."""
import json
import subprocess

from paths import BUILD


def install(root):
    """Installs under `root`, and returns the variables that find the libraries there."""
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root],
                   check=True)
    packages = next(root.rglob("connectn.pc")).parent
    return {"PKG_CONFIG_PATH": str(packages), "PKG_CONFIG_SYSROOT_DIR": str(root),
            "LD_LIBRARY_PATH": str(packages.parent)}


def introspect(topic):
    return json.loads((BUILD / "meson-info" / f"intro-{topic}.json").read_text())


def compiler():
    """The build's own command: a sanitized library needs the runtime of the one that built it."""
    library = next(target for target in introspect("targets") if target["name"] == "connectn")
    sanitizers = next(o["value"] for o in introspect("buildoptions") if o["name"] == "b_sanitize")
    sanitizers = sanitizers if isinstance(sanitizers, str) else ",".join(sanitizers)
    flags = [] if sanitizers in ("", "none") else [f"-fsanitize={sanitizers}"]
    return library["target_sources"][0]["compiler"] + flags
