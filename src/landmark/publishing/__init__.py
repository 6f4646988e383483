"""The last step of a run: it stores, delivers and exports, all or none."""
