/* main.c is named by campaign.toml, and never built. */
