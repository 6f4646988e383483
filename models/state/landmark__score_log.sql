{{ landmark.state_config() }}

-- depends_on: {{ ref('landmark__scores') }}

with published as (

    select
        new_scores.*,
        {%- if is_incremental() %}
        not exists (
            select 1
            from {{ this }} as earlier
            where
                earlier.dataset = settings.dataset
                and earlier.task = new_scores.task
                and earlier.customer_id = new_scores.customer_id
                and earlier.episode_id = new_scores.episode_id
                and earlier.as_of = new_scores.as_of
        ) as is_first
        {%- else %}
        true as is_first
        {%- endif %}
    from {{ ref('landmark__new_scores') }} as new_scores
    cross join {{ ref('landmark__settings') }} as settings

)

{{ landmark.append_unseen('published', key=['task', 'customer_id', 'episode_id', 'as_of', 'model_id', 'score']) }}
