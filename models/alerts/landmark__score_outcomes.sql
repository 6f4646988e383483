with score_log as (
    select
        *,
        {{ landmark.logged_id('customer_id') }} as scored_id
    from {{ landmark.state('score_log') }}
),

-- A score that was made under another definition of its task answered another question.
matured as (
    select
        score_log.task,
        tasks.kind,
        score_log.customer_id,
        score_log.as_of,
        score_log.score,
        labels.label,
        coalesce(treatments.is_treated_early, false) as is_treated,
        case when tasks.decided = 'grid' then 0 else 28 end as span_days,
        max(score_log.as_of) over (partition by score_log.task) as newest_as_of
    from score_log
    inner join {{ ref('landmark__build') }} as build on score_log.dataset = build.dataset
    inner join {{ ref('landmark__models') }} as models on score_log.model_id = models.model_id
    inner join {{ ref('landmark__tasks') }} as tasks
        on score_log.task = tasks.task and models.definition_version = tasks.definition_version
    inner join {{ ref('landmark__labels') }} as labels
        on
            score_log.task = labels.task
            and score_log.scored_id = labels.customer_id
            and score_log.episode_id = labels.episode_id
            and score_log.as_of = labels.as_of
    left join {{ ref('landmark__treatments') }} as treatments
        on
            score_log.task = treatments.task
            and score_log.scored_id = treatments.customer_id
            and score_log.episode_id = treatments.episode_id
            and score_log.as_of = treatments.as_of
    where score_log.is_first and labels.label is not null
),

-- A campaign that works makes its customers beat their scores. They count only where nearly all are contacted.
-- Those contacted late stay in: they had no outcome by then, so without them the rest would have too many.
newest as (
    select * from matured
    where as_of >= {{ landmark.add_days('newest_as_of', '-span_days') }}
    qualify not is_treated or avg(cast(is_treated as int)) over (partition by task) > 0.95
),

ranked as (
    select
        *,
        rank() over (partition by task order by score)
        + (count(*) over (partition by task, score) - 1) / 2.0 as score_rank
    from newest
),

-- One customer's rows rise and fall together, so customers are the sample.
customers as (
    select
        task,
        kind,
        min(as_of) as first_as_of,
        max(as_of) as last_as_of,
        count(*) as row_count,
        sum(score) as predicted,
        sum(label) as actual,
        sum(score * (1 - score)) as chance_variance,
        sum(score_rank * label) as positive_ranks
    from ranked
    group by task, kind, customer_id
),

totals as (
    select
        task,
        kind,
        min(first_as_of) as first_as_of,
        max(last_as_of) as last_as_of,
        sum(row_count) as row_count,
        sum(predicted) as predicted,
        sum(actual) as actual,
        sum(positive_ranks) as positive_ranks,
        least(count(*) filter (where actual <> 0), count(*) filter (where actual < row_count)) as rarer_count,
        count(*) filter (where actual <> 0) as outcome_count,
        sqrt(greatest(
            count(*) * coalesce(var_samp(actual - predicted), 0),
            case when kind = 'binary' then sum(chance_variance) else 0 end
        )) as standard_error
    from customers
    group by task, kind
),

measured as (
    select
        *,
        case when kind = 'binary' then
            (positive_ranks - actual * (actual + 1) / 2) / nullif(actual * (row_count - actual), 0)
        end as roc_auc,
        -- Of a probability, the rarer side counts: 90% against 99% is off tenfold.
        case when kind = 'binary' then
            least(greatest(predicted, actual), row_count - least(predicted, actual))
        else greatest(abs(predicted), abs(actual)) end as scale
    from totals
),

-- A task with `per` publishes only its best candidates, which are harder to tell apart than all that its test had.
tested as (
    select
        metrics.task,
        metrics.value as test_roc_auc
    from {{ ref('landmark__metrics') }} as metrics
    inner join {{ ref('landmark__tasks') }} as tasks on metrics.task = tasks.task
    where metrics.is_served and metrics.split = 'test' and metrics.metric = 'roc_auc' and tasks.per is null
),

outcomes as (
    select
        measured.task,
        measured.first_as_of,
        measured.last_as_of,
        cast(measured.row_count as bigint) as row_count,
        measured.predicted / measured.row_count as predicted,
        measured.actual / measured.row_count as actual,
        measured.roc_auc,
        tested.test_roc_auc,
        abs(measured.actual - measured.predicted) > greatest(measured.scale / 3, 4 * measured.standard_error + 1)
        and (measured.kind = 'binary' or measured.outcome_count >= 30) as is_level_off,
        -- The ranking has lost half its edge over chance, by three of the largest standard errors it can have.
        coalesce(
            measured.roc_auc + 1.5 / sqrt(nullif(measured.rarer_count, 0)) < (0.5 + tested.test_roc_auc) / 2, false
        ) as is_ranking_off
    from measured
    left join tested on measured.task = tested.task
)

select * from outcomes
