//! The sizes past which a stratum is refused.

use crate::{grammar::catalog_with, support::Site};

#[test]
fn a_stratum_is_refused_just_past_each_limit() {
    let refusal = |sizes: &str| {
        let catalog = catalog_with(&[("strata/s.toml", &format!("include = ['all']\n[sizes]\n{sizes}"))]);
        catalog.unwrap().stratum("S").err()
    };
    let ordinary =
        |host| format!("large_share = 0.0\nhost_statements = [1, {host}]\nkernel_statements = [1, 10]");
    let large = |count| format!("host_statements = [1, 100]\nlarge_iterations = {count}");
    let tiny =
        |count| format!("host_statements = [1, 1]\nkernel_statements = [1, 1]\nmax_iterations = {count}");
    for (within, past, key, limit) in [
        (ordinary(100), ordinary(101), "`kernel_statements` is 1010", "limit is 1000"),
        (large(125_000), large(125_001), "`large_iterations` is 125001", "limit is 125000"),
        (tiny(10_000_000), tiny(10_000_001), "`max_iterations` is 10000001", "limit is 10000000"),
    ] {
        assert_eq!(refusal(&within), None);
        let message = refusal(&past).unwrap();
        assert!(message.contains(key) && message.ends_with(limit), "{message}");
    }
}

#[test]
fn it_stops_only_the_commands_that_name_it() {
    let site = Site::new();
    site.write("offsmith.toml", "version = 1\ngrammars = ['.']");
    site.write(
        "strata/big.toml",
        "version = 1\n[sizes]\nhost_statements = [200, 200]\nkernel_statements = [32, 32]",
    );
    for arguments in [["gen", "big:omp-c:1"], ["fuzz", "big"]] {
        let refused = site.offsmith().args(arguments).assert().code(2);
        let message = String::from_utf8_lossy(&refused.get_output().stderr).into_owned();
        assert!(message.contains("the stratum `big` is too large"), "{message}");
    }
    site.offsmith().args(["gen", "core:omp-c:1"]).assert().success();
}
