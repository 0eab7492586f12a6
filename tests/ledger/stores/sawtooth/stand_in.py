"""A stand-in for a Sawtooth validator: one node, one batch a block, and no disk.

Once its settings name PBFT members it behaves as a secondary: it commits only with enough peers,
and never learns that a batch is invalid.

Processors connect to it over ZeroMQ as they do to a real one. stand_in_rest.py is its REST API.
"""

import hashlib
import secrets
import threading
import time
from collections import deque

import zmq

from tests.ledger.stores.sawtooth import sdk
from tests.ledger.stores.sawtooth import stand_in_governance as governance
from tests.ledger.stores.sawtooth.sdk import pb

Message = pb.Message


class InvalidError(Exception):
    """Its arguments are the message and the extended data."""


class InterruptedRunError(Exception):
    """The batch must wait: its processor is absent."""


def is_well_signed(batch):
    header = pb.BatchHeader.FromString(batch.header)
    ids = [transaction.header_signature for transaction in batch.transactions]
    headers = [pb.TransactionHeader.FromString(each.header) for each in batch.transactions]
    return (
        sdk.is_signed(batch, header)
        and ids == list(header.transaction_ids)
        and all(
            sdk.is_signed(transaction, own)
            and own.batcher_public_key == header.signer_public_key
            and own.payload_sha512 == hashlib.sha512(transaction.payload).hexdigest()
            for transaction, own in zip(batch.transactions, headers, strict=True)
        )
    )


class Validator:
    def __init__(self):
        self.blocks = {secrets.token_hex(64): {}}  # the state as of each block, oldest first
        self.committed, self.invalid, self.pending = set(), {}, deque()
        self.stranded = set()  # refused by the primary, and still in this node's queue
        self.receipts = {}
        self.peers = []
        # Those that run in this process: name to function(payload, state).
        self.families = dict(governance.FAMILIES)
        self.processors = {}
        self.internal_errors = []
        self.mid_write = None  # called once a processor's writes are in, before it hears so
        self.changed = threading.Condition()
        self.url = "tcp://127.0.0.1:*"
        self.start()

    def start(self):
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.bind(self.url)
        self.url = self._socket.last_endpoint.decode()
        self.is_up = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self):
        """Loses what a real validator keeps in memory alone."""
        with self.changed:
            if not self.is_up:
                return
            self.is_up = False
            self.changed.notify_all()
        self._thread.join()
        self._context.destroy(linger=0)
        for memory in (self.invalid, self.pending, self.stranded, self.processors):
            memory.clear()

    @property
    def head(self):
        return next(reversed(self.blocks))

    @property
    def state(self):
        return self.blocks[self.head]

    def add_block(self, state):
        self.blocks[secrets.token_hex(64)] = state

    def status(self, batch_id):
        if batch_id in self.committed:
            return "COMMITTED"
        if batch_id in self.invalid:
            return "INVALID"
        is_pending = any(batch.header_signature == batch_id for batch in self.pending)
        return "PENDING" if is_pending or batch_id in self.stranded else "UNKNOWN"

    def found(self, genesis):
        """Start a chain from the bytes of a genesis.batch, with every peer connected."""
        for batch in pb.BatchList.FromString(genesis).batches:
            self.submit(batch)
        assert self.wait_until(lambda: not self.pending)
        self.peers = [f"tcp://peer-{n}:8800" for n in range(1, len(governance.members(self.state)))]

    def has_quorum(self):
        """The released engine wants 2f + 1 votes beside the primary's."""
        members = len(governance.members(self.state))
        return not members or len(self.peers) > 2 * ((members - 1) // 3)

    def submit(self, batch):
        with self.changed:
            if self.status(batch.header_signature) == "UNKNOWN":
                self.pending.append(batch)

    def wait_until(self, condition, seconds=60):
        with self.changed:
            return self.changed.wait_for(condition, seconds)

    def _run(self):
        while self.is_up:
            self._receive()
            if self.pending and self.has_quorum():
                try:
                    self._execute(self.pending[0])
                except InterruptedRunError:
                    time.sleep(0.01)

    def _execute(self, batch):
        state, fault = dict(self.state), None
        for transaction in batch.transactions:
            try:
                self._apply(transaction, state)
            except InvalidError as error:
                fault = (transaction.header_signature, *error.args)
                break
        with self.changed:
            if fault and governance.members(state):
                self.stranded.add(batch.header_signature)
            elif fault:
                self.invalid[batch.header_signature] = fault
            else:
                self.add_block(state)
                self.committed.add(batch.header_signature)
            self.pending.popleft()
            self.changed.notify_all()

    def _apply(self, transaction, state):
        header = pb.TransactionHeader.FromString(transaction.header)
        if not governance.is_listed(state, header):
            raise InvalidError("", b"")
        self.receipts[transaction.header_signature] = []
        if header.family_name in self.families:
            self.families[header.family_name](transaction.payload, state)
            return
        family = (header.family_name, header.family_version)
        # Like a real one, it hands a dead processor's transaction on with the writes made so far.
        while not self._ask_processor(family, header, transaction, state):
            if not self.is_up or family not in self.processors:
                raise InterruptedRunError

    def _ask_processor(self, family, header, transaction, state):
        if not (processor := self.processors.get(family)):
            return False
        request = pb.TpProcessRequest(
            header=header, payload=transaction.payload, signature=transaction.header_signature
        )
        self._send(processor, Message.TP_PROCESS_REQUEST, secrets.token_hex(8), request)
        # One that has unregistered may still finish; one that was replaced is taken for dead.
        while self.is_up and self.processors.get(family, processor) == processor:
            if not (message := self._receive()):
                continue
            if message.message_type == Message.TP_RECEIPT_ADD_DATA_REQUEST:
                note = pb.TpReceiptAddDataRequest.FromString(message.content).data
                self.receipts[transaction.header_signature].append(note)
                answer = pb.TpReceiptAddDataResponse(status="OK")
                self._send(processor, message.message_type + 1, message.correlation_id, answer)
                continue
            if message.message_type != Message.TP_PROCESS_RESPONSE:
                answer = self._state_request(message, header, state)
                self._send(processor, message.message_type + 1, message.correlation_id, answer)
                continue
            response = pb.TpProcessResponse.FromString(message.content)
            if response.status == response.OK:
                return True
            if response.status == response.INVALID_TRANSACTION:
                raise InvalidError(response.message, response.extended_data)
            self.internal_errors.append(response.message)
            break
        return False

    def _state_request(self, message, header, state):
        def covered(addresses, prefixes):
            return all(len(each) == 70 and each.startswith(tuple(prefixes)) for each in addresses)

        if message.message_type == Message.TP_STATE_GET_REQUEST:
            addresses = pb.TpStateGetRequest.FromString(message.content).addresses
            if not covered(addresses, header.inputs):
                return pb.TpStateGetResponse(status="AUTHORIZATION_ERROR")
            entries = [{"address": each, "data": state.get(each, b"")} for each in addresses]
            return pb.TpStateGetResponse(status="OK", entries=entries)
        assert message.message_type == Message.TP_STATE_SET_REQUEST
        entries = pb.TpStateSetRequest.FromString(message.content).entries
        writes = {entry.address: entry.data for entry in entries}
        if not covered(writes, header.outputs):
            return pb.TpStateSetResponse(status="AUTHORIZATION_ERROR")
        state.update(writes)
        if self.mid_write:
            self.mid_write()
        return pb.TpStateSetResponse(status="OK", addresses=writes)

    def _receive(self):
        """Deals with registration, and returns any other message."""
        if not self._socket.poll(4):
            return None
        sender, data = self._socket.recv_multipart()
        message = Message.FromString(data)
        with self.changed:
            if message.message_type == Message.TP_REGISTER_REQUEST:
                request = pb.TpRegisterRequest.FromString(message.content)
                self.processors[request.family, request.version] = sender
                answer = pb.TpRegisterResponse(status="OK")
            elif message.message_type == Message.TP_UNREGISTER_REQUEST:
                self.processors = {key: at for key, at in self.processors.items() if at != sender}
                answer = pb.TpUnregisterResponse(status="OK")
            else:
                return message
            self.changed.notify_all()
        self._send(sender, message.message_type + 1, message.correlation_id, answer)
        return None

    def _send(self, to, kind, correlation_id, content):
        message = Message(
            message_type=kind, correlation_id=correlation_id, content=content.SerializeToString()
        )
        self._socket.send_multipart([to, message.SerializeToString()])
