//! The memory that a large YAML file takes to read.

use std::{fs::File, io::Write};

use crate::fleet::Cluster;
use crate::measure::peak_of_run;
use crate::programs::Programs;
use crate::report::{Figure::Bytes, Report, Target};
use crate::stand::Stand;

pub async fn measure(stand: &Stand, report: &mut Report) {
    let programs = Programs::new(&stand.server);
    let cluster = Cluster::healthy("yaml".into(), 0);
    let items = serde_saphyr::to_string(&cluster.objects()).expect("JSON can be written as YAML");
    let copies = stand.fleet.size.scaled(250_000_000) / items.len();
    let mut file = File::create(programs.folder().join("dump.yaml")).expect("create a file");
    let mut write = |text: &str| file.write_all(text.as_bytes()).expect("write a file");
    // One list, with its keys in kubectl's order.
    write("apiVersion: v1\nitems:\n");
    (0..copies).for_each(|number| write(&items.replace(&cluster.name, &format!("y{number:04}"))));
    write("kind: List\n");

    let (size, last) =
        ((copies * items.len()) as u64, format!("why y{:04} -n yaml -f dump.yaml", copies - 1));
    let peak = peak_of_run(&mut programs.ours(&last, Vec::new()).command);
    report.row(
        "Peak memory of `why` on YAML",
        Bytes(peak),
        ("the file", Bytes(size)),
        Target::RatioAtMost(2.0),
    );
}
