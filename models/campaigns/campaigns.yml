models:
  - name: landmark__campaign_results
    description: Treatment against holdout on each customer's first assignment, overall and by score band.
    config: {access: public, contract: {enforced: true}}
    columns:
      - &campaign_id {name: campaign_id, data_type: string, description: The campaign's name under `landmark_campaigns`.}
      - {name: task, data_type: string, description: The task whose scores the campaign uses.}
      - {name: score_band, data_type: string, description: "`all`, or the `high`, `middle` or `low` third by score."}
      - {name: band_no, data_type: int, description: "Sorts the bands: 0 for all, then 1 to 3."}
      - {name: lowest_score, data_type: double, description: The band's lowest score.}
      - {name: highest_score, data_type: double, description: The band's highest score.}
      - {name: treatment_count, data_type: bigint, description: Treated customers whose outcome is mature.}
      - {name: holdout_count, data_type: bigint, description: Held-out customers whose outcome is mature.}
      - {name: pending_count, data_type: bigint, description: "Customers with no mature outcome, on the `all` row."}
      - {name: treatment_rate, data_type: double, description: "The treatment arm's mean label: a rate, or an amount for a numeric task."}
      - {name: holdout_rate, data_type: double, description: The holdout's mean label.}
      - {name: effect, data_type: double, description: Treatment minus holdout.}
      - {name: effect_lower, data_type: double, description: The lower end of the effect's 95% interval.}
      - {name: effect_upper, data_type: double, description: The upper end of the effect's 95% interval.}

  - name: landmark__qini
    description: Each uplift model's Qini curve, from predictions for customers that it did not train on.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *campaign_id
      - {name: targeted_share, data_type: double, description: The share of the experiment's customers who are contacted.}
      - {name: uplift_gain, data_type: double, description: "Outcomes gained (or prevented, for `goal: lower`) if they are picked by uplift."}
      - {name: random_gain, data_type: double, description: The same if they are picked at random.}

  - name: landmark__uplift_models
    description: One row per campaign, with its uplift model or the reason why it has none. Refitted in each build.
    config: {access: public}
    columns:
      - *campaign_id
      - {name: status, description: "`needs_data`, `no_better_than_random` or `usable`."}
      - {name: message, description: The status as a sentence.}
      - {name: customer_count, description: "Customers with a mature outcome: once there are enough, the first so many on whom the model was tested."}
      - {name: qini, description: "The mean gap between the Qini curve and random targeting, per customer."}
      - {name: qini_lower, description: The lower end of its 95% interval.}
      - {name: qini_upper, description: The upper end of its 95% interval.}
      - {name: curve, description: The points of `landmark__qini`.}
      - {name: model_json, description: "The inputs, and the trees in XGBoost's own format."}

  - name: landmark__campaign_rules
    description: One row per consent or suppression rule and value. A rule that is not `is_in_data` stops its campaign.
    config: {access: public, contract: {enforced: true}}
    columns:
      - *campaign_id
      - {name: rule, data_type: string, description: "consent, suppress_attribute, suppress_event or targeting."}
      - {name: subject, data_type: string, description: The attribute or event type.}
      - {name: value, data_type: string, description: The attribute's value.}
      - {name: answer, data_type: boolean, description: "Whether that value means yes or no, if it means either."}
      - {name: within_days, data_type: double, description: How recent an event has to be.}
      - {name: is_in_data, data_type: boolean, description: Whether the data has what the rule names.}

  - name: landmark__campaign_candidates
    description: This build's scores that a campaign may use, after targeting, consent and suppression.

  - name: landmark__past_assignments
    description: This dataset's assignments from earlier builds. `is_entry` marks a customer's first in a campaign.

  - name: landmark__campaign_outcomes
    description: Each customer's first assignment in a campaign with a holdout, with its label once that is mature.

  - name: landmark__uplift_scores
    description: Predicted uplift for the candidates of campaigns that rank by it.

  - name: landmark__refusals
    description: Each value or event that keeps a customer out of a campaign, under the id that it was stated for.

  - name: landmark__opt_outs
    description: Who has, or may have, refused each campaign or been suppressed from it, as known at the build.

  - name: landmark__new_audiences
    description: What landmark__audiences becomes if this build publishes.

  - name: landmark__new_assignments
    description: The assignments that this build stores if it passes the gate.
