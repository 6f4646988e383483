{{ landmark.arrival_hours(ref('landmark__arrivals')) }}
