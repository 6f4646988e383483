seeds:
  - name: landmark__demo_effects
    description: The true effects in the simulated business. The simulation reads them from here.
    config:
      enabled: &in_demo "{{ (project_name == 'landmark' and not var('landmark_events', none)) | as_bool }}"
      column_types: {multiplier: double}
  - name: landmark__demo_products
    description: The simulated shop's products, each with its price and its chance of being returned.
    config:
      enabled: *in_demo
      column_types: {price: "decimal(18, 4)", return_chance: double}
