from toikake.core.clustering import star_clusters

A, B, C, D, E = [(letter,) for letter in "abcde"]


def test_a_chain_is_no_cluster():
    chain = {A: [B], B: [A, C], C: [B, D], D: [C, E], E: [D]}
    assert list(star_clusters(chain)) == [(B, [A, C]), (D, [E])]


def test_copies_go_along_and_choose_no_head():
    assert list(star_clusters({A: [B], B: [A]}, {B: [C, D]})) == [(A, [B, C, D])]
