"""The OpenAPI description's examples. Each request works on the sample graph, as `countries`."""

from typing import Any

PARAMETERS: dict[str, object] = {
    "dataset": "countries",
    "id": 1,
    "alias": "champion",
    "split": "test",
    "review": 1,
}
"""For required parameters of any route, by name."""

OWN_PARAMETERS: dict[str, dict[str, object]] = {
    "predict": {"head": "France", "relation": "borders", "k": 3},
    "find_nearest": {"entity": "France"},
    "get_entity": {"entity": "France"},
    "explain_triple": {"head": "France", "relation": "borders", "tail": "Portugal"},
    "search_names": {"search": "fran"},
    "preview_promotion": {"run": 2},
    "compare_runs": {"run": [1, 2]},
    "get_recipe": {"model": "complex", "recipe": "default"},
    "add_benchmark": {"name": "umls"},
}

REQUESTS: dict[str, dict[str, object]] = {
    "submit_run": {
        "The default model": {"dataset": "countries"},
        "Chosen settings": {
            "dataset": "countries",
            "model": "complex",
            "config": {"dim": 64, "epochs": 20, "seed": 1},
            "tags": ["baseline"],
        },
        "An ensemble": {"dataset": "countries", "model": "ensemble", "config": {"members": [1, 2]}},
        "A warm start": {"dataset": "countries", "start_from": 1},
    },
    "submit_sweep": {
        "The built-in space": {"dataset": "countries", "model": "complex", "trials": 20},
        "A space of your own": {
            "dataset": "countries",
            "model": ["complex", "distmult"],
            "config": {"dim": 64},
            "space": {"learning_rate": {"low": 0.01, "high": 1, "log": True}, "dropout": [0, 0.2]},
            "trials": 20,
        },
        "Five seeds": {"dataset": "countries", "model": "complex", "seeds": 5},
    },
    "track_run": {"Your own loop": {"dataset": "countries", "model": "mine"}},
    "report_run": {"An epoch": {"epochs": [{"epoch": 1, "figures": {"loss": 2.5}}]}},
    "extend_run": {"To 200 epochs in all": {"epochs": 200}},
    "refit_run": {"On every fact": {"splits": "all"}},
    "annotate_run": {"Tags and notes": {"tags": ["baseline"], "notes": "Table 2, first row."}},
    "set_alias": {"Run 1": {"run": 1}, "Only if it is better": {"run": 1, "if_better": True}},
    "roll_back_alias": {"To run 1": {"to": 1}},
    "set_retraining": {"After a change of 5%": {"after": 0.05}},
    "free_storage": {"A look first": {"older_than_days": 30, "keep_best": 3, "dry_run": True}},
    "change_facts": {
        "A new town": {
            "add": [{"head": "Newtown", "relation": "time_zone", "tail": "America/Chicago"}]
        }
    },
    "review_facts": {
        "A rejection": {
            "decisions": [
                {"head": "Spain", "relation": "borders", "tail": "Italy", "verdict": "rejected"}
            ]
        }
    },
    "start_discovery": {
        "Missing borders": {"n": 100, "relation": "borders"},
        "About two countries": {"n": 20, "heads": ["France", "Peru"]},
    },
    "predict_from_body": {
        "A town that is stored nowhere": {
            "head": "Oldtown",
            "relation": "located_in",
            "add": [{"head": "Oldtown", "relation": "time_zone", "tail": "America/Chicago"}],
        },
        "Two candidates": {"head": "France", "relation": "borders", "candidate": ["Spain", "Peru"]},
    },
    "predict_batch": {
        "A tail and a head": {
            "queries": [
                {"head": "France", "relation": "borders"},
                {"relation": "capital", "tail": "Lima"},
            ],
            "k": 3,
        }
    },
    "answer_query": {
        "Currencies of France's neighbours": {
            "find": "?x",
            "where": [
                {"head": "?country", "relation": "borders", "tail": "France"},
                {"head": "?country", "relation": "currency", "tail": "?x"},
            ],
        }
    },
    "export_shortlist": {
        "One triple": {"triples": [{"head": "France", "relation": "borders", "tail": "Portugal"}]}
    },
    "score_triples": {
        "Two triples": {
            "triples": [
                {"head": "France", "relation": "borders", "tail": "Spain"},
                {"head": "France", "relation": "borders", "tail": "Peru"},
            ]
        }
    },
}
"""JSON bodies, by operation and title."""

ANSWERS: dict[str, dict[str, Any]] = {
    "Problem": {
        "detail": "There is no entity 'Frnace'. Did you mean 'France'?",
        "suggestions": ["France"],
    },
    "Alias": {"name": "champion", "dataset_id": 1, "dataset_version": 1, "run_id": 1},
    "Figures": {"mrr": 0.62, "mr": 41.5, "hits_at_1": 0.55, "hits_at_3": 0.66, "hits_at_10": 0.74},
    "TripleCounts": {"train": 2850, "valid": 356, "test": 356},
    "Prediction": {"entity": "Spain", "label": "Spain", "score": 9.1, "known": "train"},
    "ScoredTriple": {
        "head": "France",
        "relation": "borders",
        "tail": "Spain",
        "score": 9.1,
        "rank": 1,
        "known": "train",
        "confidence": 1,
    },
}
"""By schema. A viewer builds the answers that hold these from them."""
