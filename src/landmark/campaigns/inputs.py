"""Joins a campaign's rows to the inputs that were known when each was scored."""

from collections.abc import Iterable

from landmark.warehouse import Warehouse


def with_inputs(warehouse: Warehouse, rows: str, features: Iterable[str]) -> str:
    """SQL for the rows of the query `rows`, which has the key, with the named features beside them."""
    of_episodes = set(warehouse.columns("episode_features"))
    columns = [
        f", {'episode_features' if name in of_episodes else 'features'}.{warehouse.quote(name)}"
        for name in features
    ]
    return f"""
        select campaign_rows.* {"".join(columns)}
        from ({rows}) as campaign_rows
        left join {{features}} as features
            on campaign_rows.customer_id = features.customer_id and campaign_rows.as_of = features.as_of
        left join {{episode_features}} as episode_features
            on campaign_rows.task = episode_features.task
            and campaign_rows.customer_id = episode_features.customer_id
            and campaign_rows.episode_id = episode_features.episode_id
            and campaign_rows.as_of = episode_features.as_of
    """
