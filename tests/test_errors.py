import difflib

from hypothesis import given
from hypothesis import strategies as st

from schemacheck.errors import nearest

WORDS = st.text("abc_", min_size=1, max_size=8)


@given(WORDS, st.lists(WORDS))
def test_the_nearest_word_is_the_one_that_difflib_picks(word, known):
    suggestions = [f" Did you mean '{one}'?" for one in difflib.get_close_matches(word, known, n=1, cutoff=0.5)]
    assert nearest(word, known) == "".join(suggestions)
