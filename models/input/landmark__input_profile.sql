{{ landmark.profile_rows(landmark.input_plan(), {
    'events': ref('landmark__typed_events'),
    'attributes': ref('landmark__typed_attributes'),
    'episodes': ref('landmark__typed_episodes'),
    'identities': ref('landmark__typed_identities'),
    'watermarks': ref('landmark__typed_watermarks'),
}) }}
