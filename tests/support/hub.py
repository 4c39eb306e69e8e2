"""Hugging Face's two routes, on a loopback site."""

import hashlib

from tools.model.small.catalog import HubFile


class Hub:
    """The next downloads meet `faults` in turn: an HTTP status, or a slice of the body and then a hang-up."""

    def __init__(self, site):
        self.site, self.faults, self.knows_ranges = site, [], True

    def publish(self, repo, files, revision="main"):
        """Serves the files, and a list of them. As on the real hub, a download is a redirect."""
        listed = []
        for name, content in files.items():
            stored = self.site.add(f"/storage/{repo}/{name}", lambda visit, content=content: self._send(visit, content))
            self.site.add(f"/{repo}/resolve/{revision}/{name}", "", 302, {"Location": f"{stored}?signature=SIGNED"})
            entry = {"type": "file", "path": name, "size": len(content)}
            entry["oid"] = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
            listed.append(entry if name.endswith(".json") else entry | {"lfs": {"oid": sha256(content)}})
        self.site.add(f"/api/models/{repo}/tree/main", listed)
        return [HubFile(repo, revision, name, len(content), sha256(content)) for name, content in files.items()]

    @property
    def downloads(self):
        """Each file that was asked for, with the first byte wanted."""
        visits = [visit for visit in self.site.requests if visit.path.startswith("/storage/")]
        return [(visit.path.rpartition("/")[2], _first_byte(visit)) for visit in visits]

    def _send(self, visit, content):
        fault = self.faults.pop(0) if self.faults else slice(None)
        if isinstance(fault, int):
            return fault, {}, "no"
        rest = content[_first_byte(visit) :] if self.knows_ranges else content
        return 206 if self.knows_ranges else 200, {"Content-Length": str(len(rest))}, rest[fault]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def _first_byte(visit):
    return int(visit.headers["Range"].removeprefix("bytes=").removesuffix("-"))
