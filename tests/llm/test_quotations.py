import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstore.llm.quotations import find_quotation


@pytest.mark.parametrize(
    ("quotation", "text", "found"),
    [
        ("we SHIP on\nfriday", "Fine. We ship  on Friday, then.", "We ship  on Friday"),
        ("“it's the 'blue' one”", "No, it’s the “blue” one.", "it’s the “blue” one"),
        ("run raco setup", "Please run `raco setup` first", "run `raco setup"),
        ("…we will ... ship it today…", "So we will not ship it today.", "we will not ship it today"),
        ("we will not [...] today", "So we will not ship it today", "we will not ship it today"),
        ("well I suppose so", "Well... I suppose so", "Well... I suppose so"),
        ("well… I suppose so", "Well... I suppose so", "Well... I suppose so"),
        ("so… we ship it", "So, no. Or rather, so… we ship it.", "so… we ship it"),
        ("DIE STRASSE IST ZU", "Die Straße ist zu.", "Die Straße ist zu"),
        ("le café est fermé", "Le cafe\u0301 est ferme\u0301.", "Le cafe\u0301 est ferme\u0301"),
        ("istanbul'a gidiyoruz", "İstanbul’a gidiyoruz", "İstanbul’a gidiyoruz"),
        ("релиз в пятницу", "Да, «Релиз в пятницу».", "Релиз в пятницу"),
        ("周五 发布", "我们决定周五发布新版本。", "周五发布"),
        ("金曜日にリリース", "では「金曜日にリリース」します", "金曜日にリリース"),
        ("금요일에 배포", "우리는 금요일에 배포합니다", "금요일에 배포"),
        ("วันศุกร์", "เราจะส่งวันศุกร์นี้", "วันศุกร์"),
        ("शुक्रवार को", "हम शुक्रवार को भेजेंगे", "शुक्रवार को"),
        ("يوم الجمعة", "سنطلق يوم الجمعة صباحا", "يوم الجمعة"),
    ],
)
def test_a_quotation_is_found_in_the_turns_own_words(quotation, text, found):
    assert find_quotation(quotation, text) == found


@pytest.mark.parametrize(
    ("quotation", "text"),
    [
        ("we ship on Monday", "We ship on Friday."),
        ("we will ship it", "We will not ship it."),
        ("able to ship", "We are unable to ship."),
        ("I think we can", "I think we can't."),
        ("it is in version 3", "It is in version 3.5."),
        ("We ship Friday.", "We ship Friday?"),
        ("it is now here", "It is nowhere."),
        ("on Friday ... we ship", "We ship on Friday."),
        *[
            (short, "Yes, it is in the box... 好的")
            for short in ("", " ", "...", '""', "Yes", "in the", "好的")
        ],
        ("it ... in ... the ... box", "Yes, it is in the box."),
    ],
)
def test_other_words_and_trivial_quotations_are_refused(quotation, text):
    assert find_quotation(quotation, text) is None


@given(st.text(), st.text())
def test_a_quotation_is_found_in_any_surroundings(before, after):
    assert find_quotation("ship on friday", f"{before} . Ship on Friday . {after}") == "Ship on Friday"
    assert (find_quotation(before, f"{after} {before}") or "") in f"{after} {before}"
