models:
  - name: landmark__demo_events
    description: The simulated business's events, in the shape of `landmark_events`, with late arrivals and corrections.
  - name: landmark__demo_attributes
    description: Simulated plan, consent and region, in the shape of `landmark_attributes`.
  - name: landmark__demo_episodes
    description: Simulated subscriptions, loan applications and mailings, in the shape of `landmark_episodes`.
  - name: landmark__demo_identities
    description: Simulated links from visitors to customers, in the shape of `landmark_identities`.
  - name: landmark__demo_customers
    description: One row per simulated person, with the hidden traits that models have to infer from behaviour.
  - name: landmark__demo_spells
    description: One row per simulated shopping spell, a few days of browsing that may end in an order.
  - name: landmark__demo_shop_events
    description: Simulated views, carts, purchase lines and returns, timed in days since the shop opened.
  - name: landmark__demo_billing_cycles
    description: One row per four-week cycle of a simulated subscription.
  - name: landmark__demo_loans
    description: One row per simulated loan application, with how late the loan will run.
  - name: landmark__demo_mailings
    description: One row per simulated customer on a mailing list, with the drop and any response.
  - name: landmark__demo_episode_events
    description: Simulated payments, tickets, delinquency notices, contacts and responses, timed in days since the shop opened.
