"""Files of records: JSON and Parquet."""
