"""Define twins of `View` and `Team` whose lists of cards and inner messages stay bytes.

On the wire, a packed list of cards has one byte for each card, and an inner message is its bytes. Reading
them like that makes far fewer Python objects, and the bytes can be keys of a cache.
"""

from typing import Any, Final

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message

from handfoot_protocol.v1 import bot_pb2 as pb


def _raw_twin(message: type[Message]) -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="raw.proto", syntax="proto3")
    twin = file.message_type.add()
    message.DESCRIPTOR.CopyToProto(twin)
    for field in twin.field:
        if field.type == field.TYPE_MESSAGE:
            field.type = field.TYPE_BYTES
        elif field.type == field.TYPE_ENUM and field.label == field.LABEL_REPEATED:
            field.type, field.label = field.TYPE_BYTES, field.LABEL_OPTIONAL
        elif field.type == field.TYPE_ENUM:
            field.type = field.TYPE_INT32
        field.ClearField("type_name")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())[twin.name]


RawView: Final = _raw_twin(pb.View)
RawTeam: Final = _raw_twin(pb.Team)
