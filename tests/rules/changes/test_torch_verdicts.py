from schemacheck import compare
from tests.support.verdicts import EDITS_FILE, recorded


def test_the_torch_profile_gives_the_recorded_verdicts():
    for old, new, backward, forward in recorded(EDITS_FILE):
        ours = compare(old, new, "torch")
        assert (ours.backward_compatible, ours.forward_compatible) == (backward, forward), (old, new)
