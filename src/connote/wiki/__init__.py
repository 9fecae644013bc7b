"""MediaWiki dumps as documents."""
