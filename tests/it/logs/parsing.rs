//! The formats, and logs that are damaged.

use capi_status::{
    domain::object::{decode::Decoder, facts},
    source::logs::{LogOrigin, LogScanner, mask_secrets},
};
use proptest::prelude::*;
use serde_json::json;

use super::{SECRETS, error_about};
use crate::replays::seeded;

const HEADER: &str = "E0102 10:00:00.123456       1 controller.go:474]";

/// Each error as its object, its time and its text.
fn scan<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let mut scanner = LogScanner::new(|_: &_| true, "2027-01-02T12:00:00Z".parse().unwrap());
    pieces.into_iter().for_each(|piece| scanner.feed(piece));
    scanner.end_run();
    let entries = scanner.into_entries(LogOrigin { name: "a", deployment: None }, &Decoder::default());
    let mut found: Vec<_> = entries
        .iter()
        .map(|entry| {
            let subject = entry.id.name.split(", ").nth(1).unwrap();
            assert!(entry.parsed::<jiff::Timestamp>(facts::LOG_FIRST_TIME).is_some());
            format!("{subject} {:.0} {}", entry.event_time().unwrap(), entry.event_words().1)
        })
        .collect();
    found.sort();
    found
}

/// One error about the Machine `ns/m` at 10:00, in every format.
fn in_every_format(error: &str) -> Vec<String> {
    let (quoted, machine) = (json!(error), json!({"name": "m", "namespace": "ns"}));
    let kind = r#""controllerGroup":"cluster.x-k8s.io","controllerKind":"Machine""#;
    let keys = format!(r#"{kind},"Machine":{machine}"#);
    let klog = error_about("ns", "m", error);
    let block = format!("<\n{} >", error.split('\n').map(|line| format!("\t{line}\n")).collect::<String>());
    let formats = [
        format!("{HEADER} {klog}"),
        format!("{HEADER} {}", klog.replacen(&format!("err={quoted}"), &format!("err={block}"), 1)),
        format!(
            r#"{HEADER} "msg"="Reconciler error" "error"={quoted} "controllerGroup"="cluster.x-k8s.io" "controllerKind"="Machine" "Machine"={machine}"#
        ),
        format!(
            r#"{HEADER} "Reconciler error" err={quoted} reconciler group="cluster.x-k8s.io" reconciler kind="Machine" name="m" namespace="ns""#
        ),
        format!(
            r#"{{"ts":1798884000123.4,"caller":"a.go:1","msg":"Reconciler error",{keys},"err":{quoted}}}"#
        ),
        format!(
            r#"{{"level":"error","ts":1798884000.1,"msg":"Reconciler error",{keys},"error":{quoted},"stacktrace":"a\nb"}}"#
        ),
        format!(
            r#"{{"level":"ERROR","time":"2027-01-02T10:00:00.123Z","message":"Reconciler error",{keys},"error":{quoted}}}"#
        ),
        format!(
            "2027-01-02T11:00:00+01:00\tERROR\tReconciler error\t{{{keys},\"error\":{quoted}}}\nmain.run\n\tmain.go:1"
        ),
    ];
    let through_a_kubelet =
        |log: &String| log.lines().map(|line| format!("2027-01-02T10:00:00.123456789Z {line}\n")).collect();
    formats
        .iter()
        .flat_map(|log| [log.clone(), log.replace('\n', "\r\n") + "\r\n", through_a_kubelet(log)])
        .collect()
}

fn expected(error: &str) -> [String; 1] {
    [format!("Machine ns/m 2027-01-02T10:00:00Z {error}")]
}

#[test]
fn every_format_gives_the_same_error() {
    for error in ["no image", "a \"quoted\" b=c \\ é", "first line\nsecond line"] {
        for log in in_every_format(error) {
            assert_eq!(scan([log.as_bytes()]), expected(error), "{log}");
        }
    }
}

#[test]
fn only_a_reconcile_error_about_the_object_itself_counts() {
    let line = format!("{HEADER} {}", error_about("ns", "m", "no image"));
    let json = r#"{"ts":1798884000123,"v":0,"msg":"Reconciler error","controllerGroup":"g","controllerKind":"K","K":"a/b","err":"x"}"#;
    let quoting = format!("{HEADER} \"Failed running command\" output={}", json!(line));
    for log in
        [&line.replacen('E', "I", 1), json, &quoting, "Reconciler error: no image", &line[..line.len() - 25]]
    {
        assert_eq!(scan([log.as_bytes()]), [""; 0], "{log}");
    }
    let forging = r#"x" controllerKind="Machine" Machine="other/m"#;
    assert_eq!(scan([format!("{HEADER} {}", error_about("ns", "m", forging)).as_bytes()]), expected(forging));
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let line = format!("{HEADER} {}\n", error_about("ns", "m", "no image"));
    let huge = format!("{HEADER} {}\n", error_about("ns", "huge", &"x ".repeat(1 << 19)));
    let cut_block = format!("{HEADER} \"Reconciler error\" err=<\n\tcut off\n");
    for damage in [
        huge.as_bytes(),
        cut_block.as_bytes(),
        b"\xff\xfe Reconciler error \xc3\n",
        b"\tthe end of\n > a=\"b\"\n",
    ] {
        let log = [damage, line.as_bytes(), damage].concat();
        assert_eq!(scan(log.chunks(4096)), expected("no image"));
    }
}

#[test]
fn a_year_is_the_nearest_one() {
    let log = format!("{} {}", HEADER.replace("0102", "1231"), error_about("ns", "m", "no image"));
    assert_eq!(scan([log.as_bytes()]), ["Machine ns/m 2026-12-31T10:00:00Z no image"]);
}

#[test]
fn secrets_are_masked_and_plain_errors_are_not() {
    for (error, secret) in SECRETS {
        let masked = mask_secrets(error);
        assert!(masked.contains("[masked]") && !masked.contains(secret), "{masked}");
    }
    for plain in [
        "failed to get token: context deadline exceeded",
        "Secret \"prod-kubeconfig\" not found",
        "Get \"https://10.0.0.1:6443/api/v1/nodes\": dial tcp: i/o timeout",
        "DependencyViolation: sg-0123456789abcdef0 has a dependent object",
    ] {
        assert_eq!(mask_secrets(plain), plain);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn noise_and_the_size_of_reads_change_nothing(
        error in "[a-z]( [a-z\"\\\\=<>{}é]{1,6}){0,6}",
        format in any::<prop::sample::Index>(),
        noise in prop::collection::vec(any::<u8>(), 0..200),
        size in 1..300_usize,
    ) {
        let formats = in_every_format(&error);
        let log = [&noise[..], b"\n", format.get(&formats).as_bytes(), b"\n", &noise].concat();
        prop_assert_eq!(scan(log.chunks(size)), expected(&error));
    }

    #[test]
    fn a_log_that_is_cut_gives_the_whole_error_or_none(format in any::<prop::sample::Index>(), cut in any::<prop::sample::Index>()) {
        let formats = in_every_format("first line\nsecond line");
        let log = format.get(&formats).as_bytes();
        let (head, tail) = log.split_at(cut.index(log.len()));
        for found in [scan([head]), scan([tail])] {
            prop_assert!(found.iter().all(|it| it.starts_with("Machine ns/m ") && it.ends_with("Z first line\nsecond line")), "{found:?}");
        }
    }
}
