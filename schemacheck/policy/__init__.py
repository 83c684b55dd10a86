"""What a finding means for the gate: configuration, allowlist, blame and protected operators."""
