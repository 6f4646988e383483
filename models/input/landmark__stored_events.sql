{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'available_at', 'reads_source': true}) }}

{{ landmark.typed_rows('events') }}
