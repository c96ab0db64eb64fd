"""What a user does on a page, in steps that hold on a slow machine.

Each waits until the page is at rest. `scope` is a page, or a locator within which to look.
"""

import re
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

from playwright.sync_api import Page, expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE = 60_000
# Whatever moves is painted sixty times a second. An expander unfolds by script, and scrolls as it does.
_NO_MOTION = """{
  const still = new CSSStyleSheet();
  still.replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important; animation-iteration-count: 1 !important; transition: none !important;
  }`);
  document.adoptedStyleSheets.push(still);
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (frames) { return animate.call(this, frames, 0); };
}"""
# Widgets send their values, and scrolling tells its listeners, a moment after the event.
_NEXT_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
# Dialogs and popovers lie outside the app's element, and their widgets take their places in any order.
# The browser's own query is used, as Playwright's walks the whole page in script.
_DRAWN = "document.querySelector('body:has([data-test-script-state=notRunning]):not(:has([data-testid=stSkeleton]))')"
_runs = WeakKeyDictionary()
MENUS = {
    "Annotate and train": ["Collections", "Annotate", "My work", "Review", "Corrections", "Train", "Models"],
    "Evaluate": ["Studies", "Compare"],
    "Manage": ["People", "Data"],
}
# Part of a workspace, for tests that speak of this example.
FERRIES = dict.fromkeys(("example", "title"), "Island ferry fleet")


class _Runs:
    """Follows a page's socket, as the page itself says "notRunning" until the server has begun what it asked for."""

    def __init__(self, socket):
        self.is_asked, self.is_running = False, False
        socket.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        socket.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        self.is_asked |= message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun

    def _received(self, message):
        if message.HasField("new_session"):
            self.is_asked, self.is_running = False, True
        elif message.HasField("script_finished"):
            self.is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


def prepare(context):
    """Lets the steps work in this context's pages."""
    context.set_default_timeout(PATIENCE)
    context.add_init_script(_NO_MOTION)
    context.on("page", lambda page: page.on("websocket", lambda socket: _runs.update({page: _Runs(socket)})))


def _page(scope):
    return scope if isinstance(scope, Page) else scope.page


def settle(scope):
    """Waits until every run that the page has asked for is over and drawn."""
    page = _page(scope)
    for _ in range(PATIENCE // 50):
        page.wait_for_function(f"Boolean({_DRAWN})", polling=50)
        was_busy = _is_busy(page)
        is_drawn = page.evaluate(f"{_NEXT_FRAMES}.then(() => Boolean({_DRAWN}))")
        if is_drawn and not (was_busy or _is_busy(page)):
            return
        page.wait_for_timeout(50)
    raise AssertionError("The page never came to rest.")


def _is_busy(page):
    return _runs[page].is_asked or _runs[page].is_running


def click(target):
    """Clicks a locator."""
    target.first.wait_for()
    settle(target)
    target.click()


def press(scope, name, role="button", **matching):
    click(scope.get_by_role(role, name=name, **matching))


def go_to(page, name):
    """Opens one of the owner's pages from the bar at the top."""
    if menu := next((menu for menu, names in MENUS.items() if name in names), None):
        click(page.get_by_test_id("stTopNavSection").filter(has_text=menu, visible=True))
    click(page.get_by_role("menuitem" if menu else "link", name=re.compile(rf"(^|\s){name}$")).first)
    settle(page)


def fill(scope, label, text, key=None, **matching):
    """Types into a box, and then presses `key`."""
    box = scope.get_by_label(label, **matching)
    box.first.wait_for()
    settle(scope)
    box.fill(text)
    if key:
        box.press(key)


def unfold(scope, title):
    """Opens an expander."""
    panel = scope.locator("details", has=_page(scope).locator("summary", has_text=title))
    click(panel.locator("summary").first)
    expect(panel).to_have_attribute("open", "")


def options(scope, label):
    """Opens a list and gives its options. A scroll closes an open list, so that may take several clicks."""
    box = scope.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    settle(scope)
    for _ in range(10):
        if box.get_attribute("aria-expanded") == "true":
            return _page(scope).get_by_role("listbox").get_by_role("option")
        box.click()
        settle(scope)
    raise AssertionError(f"The list “{label}” does not stay open.")


def choose(scope, label, option, is_kept=True):
    """In a selectbox or a multiselect. Without `is_kept`, the page may refuse the choice or take the box away."""
    page, box = _page(scope), scope.get_by_role("combobox", name=label)
    listed = options(scope, label)
    found = listed.and_(page.get_by_role("option", name=option))
    listed.first.wait_for()
    if not found.count():  # a long list draws only the options in view
        box.fill(option)
    found.first.wait_for()
    if found.count() > 1:  # "sortie" is also part of "sortie+dcved"
        found = listed.and_(page.get_by_role("option", name=option, exact=True))
    text = found.text_content()
    found.click()
    settle(scope)
    if page.locator("[role=combobox][aria-expanded=true]").count():
        page.keyboard.press("Escape")
    if is_kept:
        several = scope.get_by_test_id("stMultiSelect").filter(has=page.get_by_role("combobox", name=label))
        expect(several).to_contain_text(text) if several.count() else expect(box).to_have_value(text)


def upload(scope, files):
    """Gives {name: bytes} to the first uploader in `scope`, and waits until the server has them."""
    field = scope.locator("input[type=file]").first  # the sidebar's, where the page has one too
    field.wait_for(state="attached")
    settle(scope)
    with _page(scope).expect_request_finished(lambda request: "/upload_file/" in request.url):
        field.set_input_files([{"name": name, "mimeType": "text/plain", "buffer": files[name]} for name in files])
    expect(scope.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(scope)


def download(scope, name, **matching):
    """Presses a button, and gives the path of the file that comes."""
    with _page(scope).expect_download() as coming:
        press(scope, name, **matching)
    return Path(coming.value.path())


def described(page):
    """Waits for a whole summary on the Describe page, and gives its number of sentences."""
    sentences = page.locator(".sentences .pick")
    sentences.nth(2).wait_for()
    settle(page)
    return sentences.count()


def export(page, label):
    """The text of one of the Describe page's downloads."""
    press(page, "Download")
    text = download(page.get_by_test_id("stDownloadButton"), label).read_text(encoding="utf-8")
    page.keyboard.press("Escape")
    return text


@contextmanager
def at_once(page, *delays):
    """Keys inside it follow each other without a pause, however slow the machine: timers of these lengths wait."""
    page.evaluate(
        """(delays) => {
          const [real, held] = [window.setTimeout, []];
          window.setTimeout = (action, delay, ...more) => {
            if (!delays.includes(delay)) return real(action, delay, ...more);
            held.push({ action, id: real(action, 1e8) });
            return held.at(-1).id;
          };
          const clear = window.clearTimeout;
          window.clearTimeout = (id) => (held.forEach((timer) => timer.id === id && (timer.action = null)), clear(id));
          window.release = () => {
            [window.setTimeout, window.clearTimeout] = [real, clear];
            for (const timer of held) clear(timer.id), timer.action?.();
          };
        }""",
        list(delays),
    )
    yield
    page.evaluate("release()")


def look_at_item(page):
    """Waits until the annotation editor has its answers, and takes the next key as a new one, not as part of a word."""
    page.locator(".annotator[aria-busy=false]").wait_for()
