{{ landmark.clock_row(ref('landmark__input_profile')) }}
