{{ config(materialized='landmark_view') }}

{% set catalog = ref('landmark__feature_catalog') %}

with spine as (
    select * from {{ ref('landmark__spine') }}
),

prior_actions as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        actions.campaign_id,
        actions.event_type,
        actions.event_time
    from spine
    inner join {{ ref('landmark__actions') }} as actions
        on
            spine.customer_id = actions.customer_id
            and spine.as_of > actions.event_time
            and spine.as_of >= actions.known_from
            and spine.as_of < actions.known_until
    where not actions.is_holdout
    qualify row_number() over (
        partition by spine.task, spine.customer_id, spine.episode_id, spine.as_of
        order by actions.event_time desc, actions.event_type asc, actions.campaign_id asc nulls last
    ) = 1
)

select
    spine.task,
    spine.customer_id,
    spine.episode_id,
    spine.as_of,
    spine.eligible,
    spine.eligibility_version,
    {%- for row in landmark.query_rows(catalog, 'select relation, feature from ' ~ catalog ~ ' order by feature') %}
    {{ row.relation | replace('landmark__', '') }}.{{ adapter.quote(row.feature) }},
    {%- endfor %}
    features.feature_version,
    greatest(features.feature_max_available_at, episode_features.feature_max_available_at) as feature_max_available_at,
    labels.label,
    labels.event_observed,
    labels.duration,
    labels.horizon_days,
    labels.label_end,
    labels.label_observed_through,
    labels.label_available_at,
    labels.label_version,
    labels.is_indeterminate,
    labels.outcome_value,
    prior_actions.campaign_id as prior_campaign_id,
    prior_actions.event_type as prior_action,
    prior_actions.event_time as prior_action_time
from spine
inner join {{ ref('landmark__features') }} as features
    on spine.customer_id = features.customer_id and spine.as_of = features.as_of
{%- for alias, relation in [
    ('labels', ref('landmark__labels')), ('episode_features', ref('landmark__episode_features')), ('prior_actions', 'prior_actions'),
] %}
left join {{ relation }} {{ 'as ' ~ alias if alias != 'prior_actions' }}
    on
        spine.task = {{ alias }}.task
        and spine.customer_id = {{ alias }}.customer_id
        and spine.episode_id = {{ alias }}.episode_id
        and spine.as_of = {{ alias }}.as_of
{%- endfor %}
