//! A real kube-apiserver with its own etcd, on loopback.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use http::{Method, header};
use rcgen::KeyPair;
use serde_json::{Value, json};

use super::eventually::{Deadline, PATIENCE};
use super::process::{Scratch, isolated};
use super::{Certificate, Client, Output, Port, Process, Reply, audit, tool};

/// It holds nothing that is bound to a runtime, so tests can share one: see [`super::Flavour`].
///
/// Stopping and freezing take `&mut self`, which keeps them away from a shared server.
pub struct ApiServer {
    /// Acts as the user `harness`, who may do anything and is left out of the audit log.
    pub client: Client,
    pub(super) etcd: Client,
    /// By group and kind, for the CRDs that were loaded or created here.
    pub(super) plurals: Mutex<HashMap<(String, String), String>>,
    admin_token: String,
    admin_kubeconfig: String,
    authority: String,
    args: Vec<String>,
    // Dropped in this order: programs, then what they use.
    controller_manager: Option<Process>,
    process: Process,
    _etcd_process: Process,
    _ports: [Port; 3],
    pub(super) folder: Scratch,
}

#[derive(Default)]
pub struct ApiServerOptions {
    audit: bool,
    controller_manager: bool,
    args: Vec<String>,
}

impl ApiServerOptions {
    /// Records requests for [`ApiServer::requests`].
    pub fn audit(self) -> Self {
        Self { audit: true, ..self }
    }

    /// Also runs the garbage collector and the namespace controller.
    pub fn controller_manager(self) -> Self {
        Self { controller_manager: true, ..self }
    }

    /// One more flag for kube-apiserver.
    pub fn arg(mut self, arg: &str) -> Self {
        self.args.push(arg.to_owned());
        self
    }

    pub async fn start(self) -> ApiServer {
        let folder = Scratch::new();
        let [port, etcd_port, peer_port] = [(); 3].map(|()| Port::reserve());
        let (etcd_process, etcd) = start_etcd(&folder, &etcd_port, &peer_port).await;

        let tls = Certificate::generate();
        let signer = KeyPair::generate().expect("generate a key");
        let [admin_token, harness_token] =
            [(); 2].map(|()| format!("{:016x}", RandomState::new().hash_one(())));
        let tokens =
            format!("{admin_token},admin,1,system:masters\n{harness_token},harness,2,system:masters\n");
        let mut args = vec![
            format!("--etcd-servers={}", etcd.url()),
            format!("--secure-port={}", port.number),
            format!("--tls-cert-file={}", folder.write("tls.crt", &tls.certificate)),
            format!("--tls-private-key-file={}", folder.write("tls.key", &tls.key)),
            format!("--token-auth-file={}", folder.write("tokens.csv", tokens)),
            format!("--service-account-key-file={}", folder.write("signer.pub", signer.public_key_pem())),
            format!(
                "--service-account-signing-key-file={}",
                folder.write("signer.key", signer.serialize_pem())
            ),
        ];
        args.extend(FIXED_FLAGS.map(str::to_owned));
        if self.audit {
            args.extend(audit::flags(&folder));
        }
        args.extend(self.args);

        let mut server = ApiServer {
            client: Client::new(&port.url("https"), Some(&tls.authority)).with_token(&harness_token),
            etcd,
            plurals: Mutex::default(),
            admin_token,
            admin_kubeconfig: String::new(),
            authority: folder.write("ca.crt", &tls.authority),
            process: spawn_api_server(&args),
            args,
            controller_manager: None,
            _etcd_process: etcd_process,
            _ports: [port, etcd_port, peer_port],
            folder,
        };
        server.admin_kubeconfig = server.kubeconfig_for(&server.admin_token);
        server.ready().await;
        if self.controller_manager {
            server.start_controller_manager();
        }
        server
    }
}

const FIXED_FLAGS: [&str; 7] = [
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--authorization-mode=RBAC",
    "--service-cluster-ip-range=10.96.0.0/24",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--disable-admission-plugins=ServiceAccount",
];

async fn start_etcd(folder: &Scratch, port: &Port, peer_port: &Port) -> (Process, Client) {
    let (url, peer_url) = (port.url("http"), peer_port.url("http"));
    let mut process = Process::spawn(
        isolated(tool("etcd"))
            .env("ETCD_UNSUPPORTED_ARCH", "arm64")
            .args(["--data-dir", &folder.join("etcd")])
            .args(["--listen-client-urls", &url, "--advertise-client-urls", &url])
            .args(["--listen-peer-urls", &peer_url, "--initial-advertise-peer-urls", &peer_url])
            .args(["--initial-cluster", &format!("default={peer_url}")])
            .args(["--unsafe-no-fsync", "--max-txn-ops=1000", "--max-request-bytes=8000000"])
            .arg("--quota-backend-bytes=8000000000"),
    );
    let client = Client::new(&url, None);
    wait_until_answering(&mut process, &client, "/health").await;
    (process, client)
}

fn spawn_api_server(args: &[String]) -> Process {
    // Left alone, its garbage takes the benchmark's large fleet to 16 GB.
    Process::spawn(isolated(tool("kube-apiserver")).env("GOMEMLIMIT", "11GiB").args(args))
}

async fn wait_until_answering(process: &mut Process, client: &Client, path: &str) {
    let deadline = Deadline::after(5 * PATIENCE);
    while !client.answers(path).await {
        process.assert_running();
        deadline.pause(|| format!("{path}; {}", process.last_words())).await;
    }
}

impl ApiServer {
    pub fn options() -> ApiServerOptions {
        ApiServerOptions::default()
    }

    /// An empty server for one test alone. It takes seconds and 300 MB, so share one where you can.
    pub async fn start() -> Self {
        Self::options().start().await
    }

    async fn ready(&mut self) {
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            wait_until_answering(&mut self.process, &self.client, path).await;
        }
    }

    /// Starts the garbage collector and the namespace controller. Called after the CRDs are loaded, this spares the
    /// 30 seconds that the garbage collector takes to notice a new kind.
    pub fn start_controller_manager(&mut self) {
        let kubeconfig = self.kubeconfig_for(self.client.token.as_deref().expect("the client has a token"));
        self.controller_manager = Some(Process::spawn(
            isolated(tool("kube-controller-manager"))
                .args(["--kubeconfig", &kubeconfig, "--controllers=garbagecollector,namespace"])
                .args(["--leader-elect=false", "--secure-port=0"]),
        ));
    }

    /// Kills kube-apiserver. etcd lives on, so objects of known kinds can still be loaded and removed.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills kube-apiserver if it still runs, and brings it back with the same port and data.
    pub async fn restart(&mut self) {
        self.kill();
        self.process = spawn_api_server(&self.args);
        self.ready().await;
    }

    /// Stops kube-apiserver in its tracks, leaving its connections open.
    pub fn freeze(&mut self) {
        self.process.signal("STOP");
        // Its threads stop one by one, and a last one could still pass a change on to a watch.
        let threads = format!("/proc/{}/task", self.process.pid());
        let runs = |thread: std::fs::DirEntry| {
            std::fs::read_to_string(thread.path().join("status"))
                .is_ok_and(|status| !status.contains("State:\tT"))
        };
        let started = std::time::Instant::now();
        while std::fs::read_dir(&threads).expect("list the server's threads").flatten().any(runs) {
            assert!(started.elapsed() < PATIENCE, "the API server did not stop");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }

    pub fn thaw(&mut self) {
        self.process.signal("CONT");
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn url(&self) -> &str {
        self.client.url()
    }

    /// The path of the PEM certificate that clients should trust.
    pub fn authority_file(&self) -> &str {
        &self.authority
    }

    /// The token of the user `admin`, who may do anything.
    pub fn admin_token(&self) -> &str {
        &self.admin_token
    }

    /// The path of the kubeconfig of the user `admin`.
    pub fn kubeconfig(&self) -> &str {
        &self.admin_kubeconfig
    }

    /// Writes a kubeconfig for `token` and gives its path.
    pub fn kubeconfig_for(&self, token: &str) -> String {
        self.kubeconfig_with(|config| config["users"][0]["user"]["token"] = token.into())
    }

    /// Writes an edited copy of the administrator's kubeconfig and gives its path.
    pub fn kubeconfig_with(&self, edit: impl FnOnce(&mut Value)) -> String {
        static WRITTEN: AtomicUsize = AtomicUsize::new(0);
        let cluster = json!({ "server": self.url(), "certificate-authority": self.authority });
        let mut config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{ "name": "test", "cluster": cluster }],
            "users": [{ "name": "test", "user": { "token": self.admin_token } }],
            "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
        });
        edit(&mut config);
        self.folder
            .write(&format!("kubeconfig-{}", WRITTEN.fetch_add(1, Ordering::Relaxed)), config.to_string())
    }

    /// Reads an object or a list that must exist. [`Self::path_of`] gives an object's path.
    pub async fn get(&self, path: &str) -> Value {
        self.client.get(path).await.success()
    }

    /// Creates an object through the API, which gives it a UID and may drop its status.
    pub async fn create(&self, object: &Value) -> Value {
        self.learn_plural(object);
        self.client.post(&self.collection_of(object), object).await.success()
    }

    /// Applies a JSON merge patch.
    pub async fn patch(&self, path: &str, patch: &Value) -> Value {
        let request = self.client.request(Method::PATCH, path);
        Reply::to(request.header(header::CONTENT_TYPE, "application/merge-patch+json").json(patch))
            .await
            .success()
    }

    /// Deletes through the API, so finalizers hold. [`Self::remove`] ignores them.
    pub async fn delete(&self, path: &str) -> Value {
        Reply::to(self.client.request(Method::DELETE, path)).await.success()
    }

    pub async fn create_namespace(&self, name: &str) {
        self.create(&json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } })).await;
    }

    /// Runs kubectl as `admin`.
    pub async fn kubectl(&self, args: &[&str]) -> Output {
        self.run_tool("kubectl", args).await
    }

    /// Runs a line through `sh` in this server's scratch folder, where `kubectl` acts as `admin`.
    pub async fn shell(&self, line: &str) -> Output {
        let inherited = std::env::var("PATH").expect("there is a PATH");
        let path =
            format!("{}:{inherited}", tool("kubectl").parent().expect("a tool is in a folder").display());
        let mut command = isolated("sh");
        command.env("PATH", path).env("KUBECONFIG", self.kubeconfig()).env("HOME", self.folder.join("home"));
        Process::spawn(command.current_dir(self.folder.join("")).args(["-c", line])).finish().await
    }

    /// Runs helm as `admin`.
    pub async fn helm(&self, args: &[&str]) -> Output {
        self.run_tool("helm", args).await
    }

    async fn run_tool(&self, name: &str, args: &[&str]) -> Output {
        let mut command = isolated(tool(name));
        command.env("KUBECONFIG", self.kubeconfig()).env("HOME", self.folder.join("home")).args(args);
        Process::spawn(&mut command).finish().await
    }
}
