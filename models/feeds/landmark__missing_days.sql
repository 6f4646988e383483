{{ landmark.missing_days(
    ref('landmark__due_days'), ref('landmark__arrival_hours'), ref('landmark__input_watermarks'), landmark.plan().get('gaps', {})
) }}
