from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from webapp.guards import limits

TOO_LONG = f"The address and the headers may take at most {limits.HEAD_BYTES // limits.KB} KB."


class BoundedHttp(HttpToolsProtocol):
    """uvicorn's fast parser by itself keeps reading, and keeps in memory, headers of any size."""

    in_head, room = True, limits.HEAD_BYTES

    def data_received(self, data: bytes) -> None:
        if len(data) > self.room:
            if not self.in_head:
                return self.transport.close()
            if b"\r\n\r\n" not in data[: self.room]:
                return self.send_400_response(TOO_LONG)
        self.room -= len(data)
        return super().data_received(data)

    def on_headers_complete(self) -> None:
        self.in_head, self.room = False, limits.DISCARDED_BYTES
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self.in_head, self.room = True, limits.HEAD_BYTES
        super().on_message_complete()
