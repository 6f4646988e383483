"""Reading from and publishing to other warehouses. They supply rows and receive results, and compute nothing else."""
