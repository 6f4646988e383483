models:
  - name: landmark__facts
    description: What the ledger adds up. Events, sessions and gaps by stream, each with the time during which it counts.

  - name: landmark__unknown_windows
    description: The days on which gaps had taken over a quarter of a feature's window, so that its zeros are NULL.

  - name: landmark__features
    description: >
      What was known about each customer at each decision time. Training and scoring both read it.
      `landmark__feature_catalog` describes the feature columns, which depend on the data.
    config: {access: public}
    columns:
      - &customer_id {name: customer_id, data_type: string, description: '{{ doc("landmark_customer_id") }}'}
      - &as_of {name: as_of, description: '{{ doc("landmark_as_of") }}'}
      - {name: feature_version, description: A hash of the features' definitions.}
      - &feature_max_available_at {name: feature_max_available_at, description: The latest arrival that entered the row's features.}

  - name: landmark__episode_activity
    description: What a customer has done since an episode began, and how that ranks among comparable episodes, at each snapshot.

  - name: landmark__peer_shares
    description: For each candidate that is a bestseller, the percentage of the customer's 50 nearest peers who had taken it.

  - name: landmark__pair_features
    description: For tasks with `per`, a customer's history with each candidate, and the candidate's own popularity.

  - name: landmark__episode_features
    description: >
      The inputs that belong to one purchase line, episode or candidate. Its own fields, a line's product and category history,
      an episode's activity and standing, and a candidate's history.
    config: {access: public}
    columns:
      - {name: task, description: '{{ doc("landmark_task") }}'}
      - *customer_id
      - {name: episode_id, description: '{{ doc("landmark_episode_id") }}'}
      - *as_of
      - *feature_max_available_at

  - name: landmark__feature_catalog
    config: {access: public, contract: {enforced: true}}
    description: One row for each feature. No other column can reach a model.
    columns:
      - {name: feature, data_type: string, description: The column's name.}
      - {name: relation, data_type: string, description: The table that holds it.}
      - {name: family, data_type: string, description: The family by which tasks choose it and ablations remove it.}
      - {name: source, data_type: string, description: "The event types, attribute or model that it comes from."}
      - {name: aggregate, data_type: string, description: "Its `agg`; or `formula`, `standing` (a rank among episodes), `value` (an attribute or own field) or `supplied` (a feature model)."}
      - {name: window_days, data_type: double, description: How far back it looks; NULL for all of history or none of it.}
      - {name: data_type, data_type: string, description: "`number`, or `text` for an unordered category."}
      - {name: description, data_type: string, description: The words that reasons use for it.}
      - {name: is_declared, data_type: boolean, description: False for the built-in library.}
      - {name: definition, data_type: string, description: "Its definition, as JSON."}

  - name: landmark__supplied_columns
    description: The columns of the episodes and of each feature model, with their types.

  - name: landmark__feature_plan
    description: The features that this data gets, and the ledger's streams, as rows of JSON.
