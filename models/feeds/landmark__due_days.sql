{{ landmark.due_days(ref('landmark__arrival_hours'), ref('landmark__clock'), landmark.plan().get('gaps', {})) }}
