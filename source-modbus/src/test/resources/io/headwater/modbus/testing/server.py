"""A pymodbus server on TCP and RTU at once. PymodbusServer.java sends it commands, one a line."""
import asyncio
import logging
import sys
import time

from pymodbus.datastore import ModbusServerContext
from pymodbus.framer.rtu_framer import ModbusRtuFramer
from pymodbus.framer.socket_framer import ModbusSocketFramer
from pymodbus.pdu import ExceptionResponse
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer

AREAS = {1: "coil", 2: "discrete", 3: "holding", 4: "input"}


class Unit:
    """A datastore that has only the addresses that were set."""

    def __init__(self):
        self.values = {}

    def validate(self, function, address, count=1):
        return all((AREAS[function], address + i) in self.values for i in range(count))

    def getValues(self, function, address, count=1):
        return [self.values[AREAS[function], address + i] for i in range(count)]


class Plant:
    def __init__(self):
        self.context = ModbusServerContext(slaves={}, single=False)
        self.tcp = self.rtu = self.request = None
        self.port = self.accepted = 0
        self.log, self.faults, self.late = [], {}, b""

    def options(self, framer):
        """Has pymodbus show us each request, and each reply before it is sent."""
        plant = self

        class Framer(framer):
            def __init__(self, *args, **kwargs):
                super().__init__(*args, **kwargs)
                plant.accepted += 1

            def processIncomingPacket(self, data, callback, unit, **kwargs):
                def note(request):
                    plant.request = request
                    fields = (request.unit_id, request.function_code, request.address, request.count)
                    plant.log.append(",".join(map(str, fields + (time.monotonic_ns(),))))
                    callback(request)

                super().processIncomingPacket(data, note, unit, single=True)

        encode = framer(None).buildPacket
        return {
            "framer": Framer,
            "ignore_missing_slaves": True,
            "response_manipulator": lambda reply: (self.spoil(reply, encode), True),
        }

    def spoil(self, reply, encode):
        request = self.request
        asked = range(request.address, request.address + request.count)
        key = next((k for k in self.faults if k[0] == request.unit_id and k[1] in asked), None)
        fault, times = self.faults.get(key, ("", 0))
        if times == 1:
            del self.faults[key]
        elif times > 1:
            self.faults[key] = (fault, times - 1)
        if fault.isdigit():
            reply = ExceptionResponse(request.function_code, int(fault))
            reply.unit_id, reply.transaction_id = request.unit_id, request.transaction_id
        elif fault == "short":
            reply.registers = reply.registers[:-1]
        elif fault == "long":
            reply.registers = reply.registers + [0]
        elif fault == "other_unit":
            reply.unit_id += 1
        frame = encode(reply)
        if fault == "truncated":
            frame = frame[:-1]
        elif fault == "corrupt":
            frame = frame[:3] + bytes([frame[3] ^ 1]) + frame[4:]
        elif fault == "noise":
            frame = b"\x00\xff" * 400 + frame
        elif fault == "echo":
            frame = encode(request) + frame
        elif fault == "silent":
            frame = b""
        earlier, self.late = self.late, frame if fault == "late" else b""
        return earlier if fault == "late" else earlier + frame

    async def do_set(self, unit, area, address, *values):
        if int(unit) not in self.context:
            self.context[int(unit)] = Unit()
        for i, value in enumerate(values):
            self.context[int(unit)].values[area, int(address) + i] = int(value)

    async def do_unset(self, unit, area, address):
        del self.context[int(unit)].values[area, int(address)]

    async def do_fault(self, unit, address, fault, times):
        self.faults[int(unit), int(address)] = (fault, int(times))

    async def do_heal(self):
        self.faults = {}

    async def do_reset(self):
        for unit in self.context.slaves():
            del self.context[unit]
        self.log, self.faults, self.late = [], {}, b""

    async def do_requests(self):
        log, self.log = self.log, []
        return " ".join(log)

    async def do_connections(self):
        return len(self.tcp.active_connections)

    async def do_accepted(self):
        return self.accepted

    async def do_listen(self):
        self.tcp = ModbusTcpServer(
            self.context,
            address=("127.0.0.1", self.port),
            allow_reuse_address=True,
            **self.options(ModbusSocketFramer),
        )
        self.serving = asyncio.create_task(self.tcp.serve_forever())
        await asyncio.wait([self.tcp.serving, self.serving], return_when=asyncio.FIRST_COMPLETED)
        self.port = self.tcp.server.sockets[0].getsockname()[1]
        return self.port

    async def do_stop(self):
        for connection in list(self.tcp.active_connections.values()):
            connection.transport.abort()
        await self.tcp.server_close()

    async def do_serial(self, *path):
        self.rtu = ModbusSerialServer(
            self.context, port=" ".join(path), baudrate=115200, **self.options(ModbusRtuFramer)
        )
        await self.rtu.start()

    async def do_unplug(self):
        await self.rtu.shutdown()


async def main():
    logging.disable(logging.ERROR)
    plant = Plant()
    while line := await asyncio.to_thread(sys.stdin.readline):
        command, *arguments = line.split()
        answer = await getattr(plant, "do_" + command)(*arguments)
        print("" if answer is None else answer, flush=True)


asyncio.run(main())
