//! The real binary's `serve`.

use std::ops::Deref;

use super::eventually::{Deadline, PATIENCE};
use super::{ApiServer, Cli, Client, Output, Process};

/// A running `capi-status serve`. It dereferences to an anonymous [`Client`], and shows its log if the test fails.
pub struct Service {
    pub process: Process,
    client: Client,
    options: ServiceOptions,
}

#[derive(Clone, Default)]
pub struct ServiceOptions {
    args: Vec<String>,
    env: Vec<(String, String)>,
    authority: Option<String>,
}

impl ServiceOptions {
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|&arg| arg.to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn kubeconfig(self, path: &str) -> Self {
        self.env("KUBECONFIG", path)
    }

    /// The PEM authority that the client trusts, when the arguments turn TLS on.
    pub fn trusting(self, authority: &str) -> Self {
        Self { authority: Some(authority.to_owned()), ..self }
    }

    /// Returns once it is ready.
    pub async fn start(self) -> Service {
        let mut service = self.start_unready().await;
        service.ready().await;
        service
    }

    /// Returns as soon as it listens.
    pub async fn start_unready(self) -> Service {
        let (process, url) = self.listen("127.0.0.1:0").await;
        Service { process, client: Client::new(&url, self.authority.as_deref()), options: self }
    }

    async fn listen(&self, address: &str) -> (Process, String) {
        let mut cli = Cli::new(["serve", "--listen", address]);
        cli.command.args(&self.args).envs(self.env.iter().cloned());
        let mut process = cli.spawn();
        let deadline = Deadline::after(PATIENCE);
        loop {
            let stdout = process.stdout();
            let mut whole_lines = stdout.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            if let Some(url) = whole_lines.find_map(|line| line.strip_prefix("Listening on ")) {
                return (process, url.trim().to_owned());
            }
            process.assert_running();
            deadline.pause(|| format!("the service to listen; {}", process.last_words())).await;
        }
    }
}

impl Service {
    pub fn options() -> ServiceOptions {
        ServiceOptions::default()
    }

    /// Starts it with no kubeconfig, as for `--demo` and `--from-file`, and waits until it is ready.
    pub async fn start(args: &[&str]) -> Self {
        Self::options().args(args).start().await
    }

    /// Starts it as the administrator of `server`, and waits until it is ready.
    pub async fn watching(server: &ApiServer, args: &[&str]) -> Self {
        Self::options().kubeconfig(server.kubeconfig()).args(args).start().await
    }

    /// Waits for `/readyz`.
    pub async fn ready(&mut self) {
        let deadline = Deadline::after(3 * PATIENCE);
        while !self.client.answers("/readyz").await {
            self.process.assert_running();
            deadline.pause(|| "the service to be ready".to_owned()).await;
        }
    }

    /// A client of the port that `--admin-listen` opened.
    pub fn admin(&self) -> Client {
        let stdout = self.process.stdout();
        let url = stdout.lines().find_map(|line| line.strip_prefix("Probes and metrics on "));
        Client::new(url.expect("the service has an admin port"), None)
    }

    /// What it has logged since it last started.
    pub fn logs(&self) -> String {
        self.process.stderr()
    }

    /// Resident memory in bytes.
    pub fn rss(&self) -> u64 {
        self.process.rss()
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&mut self) -> Output {
        self.process.signal("TERM");
        self.process.finish().await
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills it if it still runs, and starts it on the same port. Follow with [`Self::ready`] if that matters.
    pub async fn restart(&mut self) {
        self.kill();
        let (_, address) = self.client.url().split_once("://").expect("the URL has a scheme");
        (self.process, _) = self.options.listen(address).await;
    }
}

impl Deref for Service {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.process.last_words());
        }
    }
}
