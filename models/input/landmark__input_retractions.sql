{{ config(materialized='landmark_view') }}
-- depends_on: {{ ref('landmark__input_summary') }}

select
    typed.source_no,
    typed.event_id,
    typed.available_at
from {{ ref('landmark__typed_events') }} as typed
inner join {{ ref('landmark__clock') }} as clock on typed.available_at <= clock.now_at
where typed.exclusion_rule = 'retraction'
