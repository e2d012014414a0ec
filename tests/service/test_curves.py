from kgmodels_store.runs import curves, runs


def test_a_long_curve_is_thinned_but_keeps_its_validations_and_landmarks(lease):
    epochs = [
        {
            "epoch": n,
            "loss": 1 / n,
            "seconds": 1,
            "valid": {"mrr": 1} if n % 997 == 0 else None,
            "improved": False,
        }
        for n in range(1, 5002)
    ]
    with lease.write() as session:
        curves.record(session, lease.id, epochs)
        run = runs.get(session, lease.id)
        run.best_epoch = 1234
        points, total = curves.read(session, run, 100)
    assert total == 5001
    assert 40 < len(points) <= 103
    assert {1, 997, 1234, 1994, 2991, 3988, 4985, 5001} <= {point.epoch for point in points}
