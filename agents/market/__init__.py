"""Daily prices, and the table, chart and outlook that are computed from them."""
