"""The search for declarations: `define`, `custom_op`, and the schemas that `infer_schema` gives."""
