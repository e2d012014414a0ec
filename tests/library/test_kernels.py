import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.kernels import counting, measures
from kgmodels.kernels.rows import logsumexp_by_id, sum_by_id
from kgmodels.kernels.softmax import MASKED, weighted_softmax
from kgmodels.models.complex_numbers import multiply
from tests.library.helpers import quick

MEASURES = {"dot": measures.DOT, "l2": measures.L2, "l1": measures.L1, "modulus": measures.MODULUS}


def assert_matches_broadcasting(measure, shape, device):
    rows, columns, dim = shape
    generator = torch.Generator().manual_seed(sum(shape))
    queries, candidates, upstream = (
        torch.randn(size, generator=generator).to(device)
        for size in ((rows, 2 * dim), (columns, 2 * dim), (rows, columns))
    )
    inputs = queries.requires_grad_(), candidates.requires_grad_()
    fast, plain = measure.all_pairs(*inputs), measure.paired(queries[:, None], candidates)
    torch.testing.assert_close(fast, plain, atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(
        torch.autograd.grad(fast, inputs, upstream),
        torch.autograd.grad(plain, inputs, upstream),
        atol=1e-2,
        rtol=1e-3,
    )


@pytest.mark.parametrize("name", MEASURES)
@quick
@given(shape=st.tuples(st.integers(2, 70), st.integers(2, 70), st.integers(2, 40)))
def test_scores_and_gradients_of_all_pairs(name, device, shape):
    assert_matches_broadcasting(MEASURES[name], shape, device)


@pytest.mark.parametrize("name", ["l1", "modulus"])
def test_distances_on_several_threads_and_without_compiled_loops(name, device, monkeypatch):
    torch.set_num_threads(2)
    assert_matches_broadcasting(MEASURES[name], (9, 75, 6), device)
    assert torch.get_num_threads() == 2
    torch.set_num_threads(1)
    monkeypatch.setattr(measures, "_distance_kernels", lambda _: None)
    monkeypatch.setattr(measures.SummedModuli, "_BLOCK_ELEMENTS", 500)
    assert_matches_broadcasting(MEASURES[name], (9, 75, 6), device)


@pytest.mark.parametrize("name", MEASURES)
def test_a_query_that_meets_a_candidate_has_a_finite_gradient_and_nan_comes_through(name, device):
    vectors = torch.tensor([[0.0, 0.0], [3.0, 4.0]], device=device, requires_grad=True)
    MEASURES[name].all_pairs(vectors, vectors).sum().backward()
    assert vectors.grad.isfinite().all()
    assert MEASURES[name].scores(vectors.detach() * torch.nan, vectors.detach()).isnan().all()


@pytest.mark.usefixtures("either_kernels")
def test_counting_passes_over_ties_and_nan(device):
    scores = np.random.default_rng(0).choice([0, 1, 2, np.nan], (4, 101)).astype(np.float32)
    rows, targets = np.array([3, 0, 3]), np.array([1, 0, 2], np.float32)
    expected = [
        (scores[r] > t).sum() - (scores[r] < t).sum() for r, t in zip(rows, targets, strict=True)
    ]
    arguments = (torch.from_numpy(array).to(device) for array in (scores, rows, targets))
    assert counting.count_lead(*arguments).tolist() == expected


def test_sums_by_id(device):
    ids = torch.tensor([4, 1, 4], device=device)
    found, sums = sum_by_id(ids, torch.tensor([[1.0], [2.0], [5.0]], device=device))
    assert set(zip(found.tolist(), sums[:, 0].tolist(), strict=True)) == {(1, 2.0), (4, 6.0)}

    values = torch.tensor([500.0, -2.0, 501.0], device=device)
    totals = logsumexp_by_id(ids, values, torch.zeros(5, device=device))
    expected = [0, np.logaddexp(0, -2), 0, 0, np.logaddexp(500, 501)]
    assert totals.tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.usefixtures("either_kernels")
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.02)])
@pytest.mark.parametrize("centre", [-100, 0, 100])
def test_weighted_softmax_by_its_formula(dtype, tolerance, centre, device):
    generator = torch.Generator().manual_seed(0)
    scores = (torch.randint(-9, 9, (5, 67), generator=generator) + centre).to(device, dtype)
    scores[0, 3] = scores[1] = MASKED
    offsets = torch.randint(-4, 1, (67,), generator=generator).float().to(device)
    weights = torch.tensor([1, 2, 0, 1e-4, 7], device=device)
    outside = torch.tensor([MASKED, 0, 5, 12, 20], device=device) + centre
    logits = scores.float() - offsets
    expected = torch.logaddexp(logits.logsumexp(1), outside)

    totals = weighted_softmax(scores, weights, scores, offsets, outside)
    torch.testing.assert_close(totals, expected, atol=tolerance, rtol=0)
    odds = weights[:, None] * (logits - expected[:, None]).exp()
    torch.testing.assert_close(scores.float(), odds, atol=1e-12, rtol=tolerance)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_complex_product_has_first_and_second_gradients(sign):
    pair = torch.randn(2, 3, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    left, right = (torch.complex(*x.chunk(2, 1)) for x in pair)
    expected = left * (right if sign > 0 else right.conj())
    torch.testing.assert_close(multiply(*pair, sign), torch.cat([expected.real, expected.imag], 1))
    inputs = *(x.clone().requires_grad_() for x in pair), sign
    assert torch.autograd.gradcheck(multiply, inputs)
    assert torch.autograd.gradgradcheck(multiply, inputs)
