"""Chromium without what Safari 16.4 or Firefox 115 lacks, by MDN's data. A linter cannot see an object's members."""

import functools
import json

from tests.support import ROOT, lacking

DATA = ROOT / "node_modules" / "@mdn" / "browser-compat-data" / "data.json"
OLDEST = {"safari": (16, 4), "safari_ios": (16, 4), "firefox": (115,)}
HARMLESS = {"imageSmoothingQuality", "unicodeSets"}  # a hint that older browsers ignore; what V8 itself reads
SCRIPT = """
for (const [owner, member, isStatic] of %s) {
  const type = globalThis[owner];
  const holders = isStatic ? [type] : [type?.prototype, type];
  const refuse = () => {
    throw new Error(`${owner}.${member} is too new`);
  };
  for (const holder of holders) {
    if (holder && Object.hasOwn(holder, member)) Reflect.defineProperty(holder, member, { get: refuse, set: refuse });
  }
}"""


def _has(statements, version):
    added = [
        each["version_added"]
        for each in (statements if isinstance(statements, list) else [statements])
        if "flags" not in each
    ]
    return any(each and each != "preview" and tuple(map(int, each.lstrip("≤").split("."))) <= version for each in added)


@functools.cache
def _newer():
    data = json.loads(DATA.read_bytes())
    return [
        (owner, member.removesuffix("_static"), member.endswith("_static"))
        for owner, members in (data["api"] | data["javascript"]["builtins"]).items()
        for member, about in members.items()
        if "__compat" in about and member not in HARMLESS and owner not in ("Error", "Symbol", "Function", "Window")
        if not all(_has(about["__compat"]["support"][name], version) for name, version in OLDEST.items())
    ]


def as_oldest(page):
    """Using such a member then raises an error, which fails the test."""
    if not DATA.exists():
        lacking("MDN's data are missing. Run `npm ci`.")
    page.add_init_script(SCRIPT % json.dumps(_newer()))
    return page
