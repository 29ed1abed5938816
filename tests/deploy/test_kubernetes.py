"""The gate and the sweep, against a real API server."""

import json
import re
import subprocess
import time

import pytest
from support import BUSY, STUCK, eventually, fake_gpus, run
from kubernetes_cluster import GPU, Cluster, run_container

HEALTHY = fake_gpus({}, {})


@pytest.fixture(scope="module")
def cluster(services, prefix):
    started = Cluster(services, prefix)
    started.kubectl("label", "namespace", "vet", "pod-security.kubernetes.io/enforce=restricted")
    return started


@pytest.fixture
def kubernetes(cluster):
    yield cluster
    cluster.kubectl("delete", "nodes", "--all")
    cluster.kubectl("delete", "pods", "--all", "--all-namespaces", "--force")
    cluster.ran.clear()


@pytest.fixture(scope="module")
def manifest(prefix):
    return (prefix / "share/gpuvet/kubernetes/gate.yaml").read_text()


def admit(cluster, text, *options, **more):
    return cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-ojson", "-f-",
                           *options, input=text, **more)


def test_the_server_accepts_the_gate_and_would_refuse_a_wrong_one(cluster, manifest):
    spec = json.loads(admit(cluster, manifest).stdout)["spec"]
    [gate], [workload] = spec["initContainers"], spec["containers"]
    # The server takes any resource name and any arguments.
    expected = gate["args"][gate["args"].index("--expect-gpus") + 1]
    assert gate["resources"]["limits"] == workload["resources"]["limits"] == {GPU: expected}
    assert "unknown field" in admit(cluster, manifest.replace("args:", "argv:"), check=False).stderr


def test_the_gate_meets_the_restricted_security_standard(cluster, manifest):
    refusal = admit(cluster, manifest, "--namespace=vet", check=False).stderr
    assert '"workload"' in refusal and '"gpuvet"' not in refusal


@pytest.fixture
def start_gate(cluster, manifest, prefix, tmp_path):
    """Starts the init container, as the server stored it, again and again in one pod."""
    spec = json.loads(admit(cluster, manifest).stdout)["spec"]
    [gate] = spec["initContainers"]
    script = (prefix / gate["command"][0].removeprefix("/usr/")).read_text()
    assert f":-{gate['volumeMounts'][0]['mountPath']}}}" in script
    assert f":-{gate['terminationMessagePath']}}}" in script
    assert {"name": gate["volumeMounts"][0]["name"], "emptyDir": {}} in spec["volumes"]

    def start(*gpus, options=()):
        message = tmp_path / "termination-log"
        message.write_text("")
        result = run_container(prefix, {**gate, "args": [*gate["args"], *options]}, "node-7", {
            "GPUVET_FAKE": fake_gpus(*gpus), "GPUVET_GATE_STATE": str(tmp_path),
            "GPUVET_GATE_MESSAGE": str(message)})
        return result.returncode, message.read_text(), result.stdout

    return start


def test_the_gate_opens_on_a_healthy_gpu(start_gate):
    status, message, log = start_gate({})
    assert status == 0 and message.startswith("PASS 1 device")
    assert json.loads(log)["host"] == "node-7"


@pytest.mark.parametrize("gpus, status, verdict", [
    ([STUCK], 1, "FAIL miscompare: "),
    ([BUSY, {"fail": {"call": "synchronize", "with": "crash"}}], 3, "INCONCLUSIVE crashed: "),
    ([], 3, "INCONCLUSIVE no_device: ")])
def test_the_gate_stays_failed_when_the_fault_has_gone(start_gate, gpus, status, verdict):
    first = start_gate(*gpus, options=["--wait", "0"])
    assert first[0] == status and first[1].startswith(verdict)
    assert start_gate({}) == first


def test_the_gate_stays_failed_if_it_was_stopped_after_its_report(start_gate, tmp_path):
    start_gate(STUCK)
    (tmp_path / "failed").unlink()
    status, message, _ = start_gate({})
    assert status == 1 and "miscompare" in message


def test_the_gate_tries_again_after_a_busy_gpu(start_gate):
    status, message, _ = start_gate(BUSY, options=["--wait", "0"])
    assert status == 3 and message.startswith("INCONCLUSIVE busy: ")
    assert start_gate({})[0] == 0


def test_a_wrong_argument_is_the_gates_message(start_gate):
    status, message, _ = start_gate({}, options=["--suite", "fast"])
    assert status == 2 and "--suite" in message


def sweep(cluster, *arguments):
    process = subprocess.Popen(
        [cluster.prefix / "share/gpuvet/kubernetes/sweep.sh", *map(str, arguments)], text=True,
        env=cluster.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    while process.poll() is None:
        cluster.run_scheduled_pods()
        time.sleep(0.5)
    return process.returncode, process.stdout.read()


def merged(cluster, folder):
    return json.loads(run(cluster.prefix / "bin/gpuvet", "report", folder, "--json",
                          "--expect-hosts", folder / "hosts", check=False).stdout)


def test_a_sweep_visits_each_node_once_and_names_the_bad_ones(kubernetes, tmp_path):
    long_name = "n" * 60 + ".rack-12.example"
    kubernetes.add_node(long_name, HEALTHY)
    kubernetes.add_node("stuck", fake_gpus({}, STUCK))
    kubernetes.add_node("lost-one", HEALTHY, offers=1)
    kubernetes.add_node("lost-all", HEALTHY, offers=0)
    kubernetes.add_node("cordoned", HEALTHY, unschedulable=True,
                        taints=[{"key": GPU, "effect": "NoSchedule"}])
    kubernetes.add_node("no-gpu", HEALTHY, offers=0, has=0, labels={"role": "web"})
    status, output = sweep(kubernetes, "--image", "gpuvet", "--namespace=vet", "--deadline", "2m",
                           tmp_path)
    assert status == 1 and re.search("FAIL.*stuck", output), output
    verdicts = {report["host"]: report["verdict"] for report in merged(kubernetes, tmp_path)["reports"]}
    assert verdicts == {long_name: "pass", "cordoned": "pass", "stuck": "fail",
                        "lost-one": "inconclusive", "lost-all": "inconclusive"}
    assert sorted(kubernetes.ran) == sorted(verdicts)
    assert kubernetes.get("jobs", "--all-namespaces") == []


def test_options_reach_gpuvet_as_typed(kubernetes, tmp_path):
    kubernetes.add_node("1234", HEALTHY, labels={"pool": "a"})
    host = 'a "b" \\ & @NODE@ $(GPUVET_HOST), ]\n#'
    sweep(kubernetes, "--image", "gpuvet", "--selector", "pool=a", tmp_path,
          "--tests", "own-address, stress", "--iterations", "1", "--host", host)
    report = json.loads((tmp_path / "1234.json").read_text())
    assert (report["host"], report["verdict"]) == (host, "pass")
    assert [test["name"] for test in report["devices"][0]["tests"]] == ["own-address", "stress"]


def test_a_silent_node_is_missing_at_the_deadline(kubernetes, tmp_path):
    kubernetes.add_node("dead", None)
    process = subprocess.Popen(
        [kubernetes.prefix / "share/gpuvet/kubernetes/sweep.sh", "--image", "gpuvet", "--deadline",
         "8s", tmp_path], env=kubernetes.env, stdout=subprocess.PIPE, text=True)
    [job] = eventually(lambda: kubernetes.get("jobs"))
    assert (job["spec"]["activeDeadlineSeconds"], job["spec"]["backoffLimit"]) == (8, 0)
    assert re.search("missing_host.*dead", process.communicate(timeout=60)[0])
    assert process.returncode == 3


@pytest.mark.parametrize("arguments, said", [
    (["out"], "--image is required"), (["--image", "gpuvet", "out"], "no node has the labels"),
    (["--image", "gpuvet", "out", "--memory", "2"], "--memory")])
def test_a_wrong_sweep_creates_nothing(kubernetes, arguments, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output = sweep(kubernetes, *arguments)
    assert status == 2 and said in output
    assert not (tmp_path / "out").exists()
