import ssl
import threading
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sdgrank.core.errors import UnfinishedError, UsageError
from sdgrank.ledger.stores.sawtooth import rest
from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
from tests.ledger.stores.sawtooth.stand_in_rest import ERRORS, HANG_UP, RECORDED, RestApi

pytestmark = pytest.mark.usefixtures("short_pauses")

ADDRESS = "ab" * 35
STATE = {f"abcdef{number:064x}": b"%d" % number for number in range(7)}


def listing(node, prefix="abcdef"):
    return {key: value for page in node.pages(prefix) for key, value in page.entries.items()}


def replying(api, name):
    api.answer = lambda request: (RECORDED[name]["status"], RECORDED[name]["body"])


def test_reads_a_real_validators_replies(api, node):
    replying(api, "state_found")
    assert node.value(ADDRESS) == b"first"
    replying(api, "state_not_found")
    assert node.value(ADDRESS) is None
    replying(api, "state_list_empty")
    assert listing(node) == {}
    replying(api, "status_invalid")
    refusal = rest.BatchStatus("INVALID", "key already exists: alpha", b"E_EXISTS")
    assert node.status("ab" * 64, wait=0) == refusal


def test_pages_on_the_users_url_as_of_one_block(validator, api, node, monkeypatch):
    monkeypatch.setattr(rest, "PAGE_ENTRIES", 3)
    elsewhere = RestApi(validator)
    api.linked_url = elsewhere.url
    validator.add_block(STATE | {ADDRESS: b"another family's"})

    def answer_then_change(request):
        reply = api.honest_answer(request)
        validator.add_block(dict.fromkeys(STATE, b"newer"))
        return reply

    api.answer = answer_then_change
    assert listing(node) == STATE
    assert (len(api.requests), elsewhere.requests) == (3, [])
    elsewhere.close()


def test_a_redirect_is_not_followed(validator, api, node):
    elsewhere = RestApi(validator)
    api.answer = lambda request: (307, "", ("Location", elsewhere.url))
    with pytest.raises(UnfinishedError, match="give the final URL"):
        node.value(ADDRESS)
    assert elsewhere.requests == []
    elsewhere.close()


def test_a_page_that_comes_round_again_ends_the_listing(api, node):
    replying(api, "state_list_page1")
    with pytest.raises(UnfinishedError, match="other state than it was asked for"):
        listing(node, "26c669")
    assert len(api.requests) == 2


@pytest.mark.parametrize(
    "body",
    [
        "<html>Welcome</html>",
        "[" * 100_000,
        [],
        {"data": None},
        {"data": [{"address": ADDRESS, "data": "not base64"}], "head": "", "paging": {}},
        {"data": [], "head": "", "paging": 3},
    ],
    ids=range(6),
)
def test_another_services_reply_is_no_answer(api, node, body):
    api.answer = lambda request: (200, body)
    with pytest.raises(UnfinishedError, match="does not answer as Sawtooth's REST API does"):
        listing(node)


def test_a_404_that_is_not_sawtooths_does_not_mean_an_empty_address(api):
    node = rest.Node(parse_endpoint(f"{api.url}/wrong"))
    with pytest.raises(UnfinishedError, match="Is this the URL of Sawtooth's REST API"):
        node.value(ADDRESS)


def test_an_oversized_reply_is_cut_off(api, node, monkeypatch):
    monkeypatch.setattr(rest, "REPLY_BYTES", 100)
    replying(api, "state_found")
    with pytest.raises(UnfinishedError, match="went on past"):
        node.value(ADDRESS)


@pytest.mark.parametrize("fault", [ERRORS[31], ERRORS[18], (502, "Bad Gateway"), HANG_UP])
def test_a_read_outlasts_a_passing_fault_but_not_a_lasting_one(validator, api, node, fault):
    validator.add_block({ADDRESS: b"value"})
    api.answer = lambda request: fault if len(api.requests) < 3 else api.honest_answer(request)
    assert node.value(ADDRESS) == b"value"
    api.answer = lambda request: fault
    with pytest.raises(UnfinishedError, match=api.url):
        node.value(ADDRESS)


def test_a_silent_node_is_given_up(api, node, monkeypatch):
    monkeypatch.setattr(rest, "SILENCE_SECONDS", 0.1)
    released = threading.Event()
    api.answer = lambda request: released.wait(30) and HANG_UP
    with pytest.raises(UnfinishedError, match="Is its validator running"):
        node.value(ADDRESS)
    released.set()


@pytest.fixture
def secure_api(validator, tmp_path):
    """The API as a proxy serves it: over TLS, under a path, and to one user."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=stand-in")
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
        .add_extension(hosts, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file.write_bytes(certificate.public_bytes(pem) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    api = RestApi(validator, tls)
    api.certificate = str(file)

    def proxy(request):
        if request.headers.get("Authorization") != f"Basic {b64encode(b'user:s3c/ret').decode()}":
            return 401, "Unauthorized"
        request.path = request.path.removeprefix("/sawtooth")
        return api.honest_answer(request)

    api.answer = proxy
    validator.add_block(STATE)
    yield api
    api.close()


def test_https_with_credentials_in_the_url_or_in_netrc(secure_api, monkeypatch, tmp_path, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("SSL_CERT_FILE", secure_api.certificate)
    plain = f"{secure_api.url}/sawtooth/"
    assert listing(rest.Node(parse_endpoint(plain.replace("//", "//user:s3c%2Fret@")))) == STATE
    with pytest.raises(UnfinishedError, match=r"HTTP 401\. Give a user name") as refused:
        listing(rest.Node(parse_endpoint(plain.replace("//", "//user:s3cwrong@"))))
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login user password s3c/ret\n")
    assert listing(rest.Node(parse_endpoint(plain))) == STATE
    assert secure_api.url in caplog.text
    assert "s3c" not in caplog.text + str(refused.value)


def test_an_unknown_certificate_is_refused(secure_api):
    with pytest.raises(UnfinishedError, match="certificate is not trusted"):
        listing(rest.Node(parse_endpoint(secure_api.url)))
    assert secure_api.requests == []


def test_endpoint_keeps_credentials_apart():
    endpoint = parse_endpoint("HTTPS://user:s3c@ret@node.example:8443/api/")
    assert endpoint.url == "https://node.example:8443/api"
    assert endpoint.credentials == ("user", "s3c@ret")
    assert "s3c" not in repr(endpoint)


@pytest.mark.parametrize(
    "url",
    [
        "https://user:s3c#ret@node.example",
        "https://user:12/s3c@node.example",
        "https://user:12?s3c@node.example",
        "https://node.example?token=s3c",
        "https://user:s3c@[node",
        "https://user:s3c@",
        "https://user:s3c@node.example:99999",
        "http://user:s3c@node.example",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(UsageError) as refused:
        parse_endpoint(url)
    assert "s3c" not in str(refused.value)


def test_netrc_serves_only_the_host_that_it_names_and_only_in_private(tmp_path):
    (tmp_path / "netrc").write_text(
        "machine node.example login user password one\ndefault login user password two\n"
    )
    assert parse_endpoint("https://node.example").credentials == ("user", "one")
    assert parse_endpoint("http://node.example").credentials is None
    assert parse_endpoint("https://other.example").credentials is None
