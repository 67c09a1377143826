package scenarios

func init() {
	const (
		table   = "firewall/netperm/table.go"
		host    = "firewall/netperm/host.go"
		confine = "firewall/internal/confine/confine.go"
		netacl  = "firewall/netacl/netacl.go"
		gateway = "firewall/ftpgw/"
	)
	mutants = append(mutants, []mutant{
		{"netperm: the last match wins", table,
			"for _, rule := range t.Rules {\n\t\tif rule.Matches",
			"for _, rule := range slices.Backward(t.Rules) {\n\t\tif rule.Matches", "netacl/policy"},
		{"netperm: no match permits", table,
			"rule, !rule.Deny\n\t\t}\n\t}\n\treturn Rule{}, false", "rule, !rule.Deny\n\t\t}\n\t}\n\treturn Rule{}, true", "ftp-gw/denied"},
		{"netperm: rules for every program are ignored", "firewall/netperm/parse.go", ` || p.words[0] == "*"`, "", "netacl/permit"},
		{"netperm: a forged name is believed", host, "slices.Contains(addresses, address)", `!slices.Contains(addresses, "")`, "netacl/permit"},
		{"netperm: a pattern need not reach the end", host, "strings.HasSuffix(text,", "strings.Contains(text,", "netacl/permit"},

		{"netacl: a failed step is ignored", netacl, "if err := cell.Enter(); err != nil {", "if cell.Enter(); err != nil {", "netacl/chroot"},
		{"netacl: -chroot is dropped", netacl, "Root: service.Root, ", "", "netacl/rounds"},
		{"netacl: the working directory stays outside the jail", confine, `return syscall.Chdir("/")`, "return nil", "netacl/chroot"},
		{"netacl: -group is dropped", confine, "return syscall.Setgid(gid)", "return nil", "netacl/group-fixed"},
		{"netacl: a denial is not logged", netacl, `log.Printf("deny host=%s service=%s", host, name)`, "", "netacl/permit"},
		{"inetd: the daemon keeps the connection open", "firewall/inetd/inetd.go", "defer socket.Close()", "", "netacl/rounds"},

		{"ftp-gw: privileges are kept", gateway + "ftpgw.go", "return true, s.cell.Enter()", "return true, nil", "ftp-gw/no-auth"},
		{"ftp-gw: the table picks the wrong handler", gateway + "commands.go", "(*session).abort", "(*session).relay", "ftp-gw/no-auth"},
		{"ftp-gw: -deny is ignored", gateway + "policy.go", "p.denied.has(r.verb) || ", "", "ftp-gw/no-auth"},
		{"ftp-gw: PORT may name a third host", gateway + "data.go", "client.Addr().String() != s.host.Address", "false", "ftp-gw/no-auth"},
		{"ftp-gw: any response will do", gateway + "auth.go", `if !strings.HasPrefix(answer, "ok") {`, `if answer == "" {`, "ftp-gw/auth"},
		{"ftp-gw: -auth is ignored", gateway + "policy.go", "(p.authAll || p.authenticated.has(r.verb))", "p.authAll", "ftp-gw/transfer"},
		// Only some schedules show this one: the reply must overtake the data.
		{"ftp-gw: the server's 226 ends the transfer", gateway + "server.go",
			"\ts.tell(reply)", "\tif strings.HasPrefix(reply, \"226\") {\n\t\ts.endTransfer()\n\t}\n\ts.tell(reply)", "ftp-gw/transfer"},
		{"ftp-gw: a transfer is not logged", gateway + "data.go", `s.record("transfer", "%s bytes=%d", t.request, t.bytes)`, "", "ftp-gw/logging"},
		{"ftp-gw: only the last piece is counted", gateway + "data.go", "t.bytes += n", "t.bytes = n", "ftp-gw/logging"},
		{"ftp-gw: a password is logged", gateway + "commands.go", "r.secret || ", "", "ftp-gw/logging"},
	}...)
}
