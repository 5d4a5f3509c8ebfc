"""Results as blocks: sentences, tables and the data of charts."""
