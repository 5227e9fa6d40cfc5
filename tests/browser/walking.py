"""What is checked of every scene as the course is walked. Each check returns its faults.

There are three walks: a reader's at a desk (test_access.py), a presenter's (test_classroom.py), and a reader's on a
narrow phone through the static site (test_static_site.py).
"""

from tests.support import ROOT, lacking

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
# Marks what listens to a pointer or to keys.
LISTENERS = """const listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (kind, ...rest) {
  if (this instanceof Element) (this.heard ??= []).push(kind);
  return listen.call(this, kind, ...rest);
};"""
CANVAS_FAULTS = """stage => [...stage.querySelectorAll("canvas, figure > svg")].flatMap((node) => {
  if (!node.checkVisibility() || node.closest("[aria-hidden=true], button")) return [];
  const around = [];
  for (let each = node; each !== stage; each = each.parentElement) around.push(each);
  const hears = (pattern) => (each) => each.heard?.some((kind) => pattern.test(kind));
  const isWorked = around.some(hears(/^(pointerdown|mousedown|touchstart|click)$/));
  const hasKeys = around.filter(hears(/^keydown$/)).some((each) => each.tabIndex >= 0);
  const [name, alternative] = ["aria-label", "aria-description"].map((key) => node.getAttribute(key));
  return [
    !(name && node.getAttribute("role")) && `no name or role: ${node.outerHTML.slice(0, 100)}`,
    !alternative && `no text alternative: ${name}`,
    isWorked && !hasKeys && `no keyboard path: ${name}`,
  ].filter(Boolean);
})"""
# How far the page is wider than the window, and how far the slide reaches below it.
OVERFLOW = """root => [
  root.scrollWidth - root.clientWidth,
  Math.max(0, Math.floor(root.querySelector(".slide").getBoundingClientRect().bottom + root.scrollTop - innerHeight)),
]"""


def audited(page):
    """Readies a page for `axe_faults` and `canvas_faults`."""
    if not AXE.exists():
        lacking("axe-core is missing. Run `npm ci`.")
    page.add_init_script(path=AXE)
    page.add_init_script(LISTENERS)
    return page


def axe_faults(page, selector="html"):
    """Findings of every level, by all of axe's default rules."""
    found = page.locator(selector).evaluate("node => axe.run(node, {resultTypes: ['violations']})")["violations"]
    return [f"{each['id']}: {each['nodes'][0]['html'][:250]}" for each in found]


def canvas_faults(page):
    return page.locator(".stage").evaluate(CANVAS_FAULTS)


def overflow(page):
    return page.locator(".aeviz").evaluate(OVERFLOW)


def complaints(page):
    return [text for text in page.locator(".notice, .empty").all_inner_texts() if text]


def wait_for_text(page):
    """The explanation comes after the scene's first picture."""
    page.wait_for_selector(".explanation .used li", state="attached")
    page.wait_for_selector(".stage[aria-busy=false]")
