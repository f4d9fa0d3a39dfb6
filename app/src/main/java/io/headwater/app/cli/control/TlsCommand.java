package io.headwater.app.cli.control;

import picocli.CommandLine.Command;

@Command(
    name = "tls",
    description = "Makes the site's certificates: its CA, the gateway's and the devices'.",
    subcommands = {TlsInitCommand.class, TlsIssueCommand.class})
public final class TlsCommand {}
