"""A feature and two models of your own. docs/guides/your-own-model.md explains them."""

from river import forest, linear_model, preprocessing

from playpulse import Person


def features(person: Person) -> dict[str, float]:
    session = person.session
    return {
        "failure_rate": session.failures / max(session.tasks, 1),
        "at_weekend": float(session.end.weekday() >= 5),
    }


def build():
    return preprocessing.StandardScaler() | linear_model.LogisticRegression()


def small_forest():
    return forest.ARFClassifier(n_models=3, leaf_prediction="mc", seed=1)
