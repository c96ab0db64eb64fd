from streamlit.testing.v1 import AppTest

from store.database import Database
from store.people import add_annotator, all_annotators
from ui.app.navigation import PEOPLE


def test_a_link_is_revoked_or_replaced_only_from_inside_its_question():
    add_annotator(database := Database(), "ann")
    page = AppTest.from_file(PEOPLE, default_timeout=120).run()
    for label, has_link in (("Revoke the link", False), ("Make a new link", True)):
        (button,) = (button for question in page.get("popover") for button in question.button if button.label == label)
        button.click().run()
        assert not page.exception and [one.has_link for one in all_annotators(database)] == [has_link]
        assert button.key not in [other.key for other in page.button]
    assert not {"Revoke", "New link"} & {button.label for button in page.button}
