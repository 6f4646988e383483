"""Landmark on Apache Spark. Only a Spark target imports this."""
