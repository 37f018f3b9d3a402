"""Every op through the public API, allocation included, beside torch eager on the same threads."""
