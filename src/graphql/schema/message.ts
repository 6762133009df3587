import type * as Model from '../../domain/model.ts'
import { messageListing } from '../../store/listings.ts'
import { builder } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { Fire, Message, Node } from './refs.ts'
import { CONTENT } from './target.ts'

Message.implement({
  description: 'What a message target stored.',
  interfaces: [Node],
  fields: (t) => ({
    conversationId: t.exposeString('conversationId'),
    text: t.string({ nullable: true, description: CONTENT, resolve: ({ text }, _, context) => context.content(text) }),
    fire: t.field({ type: Fire, resolve: ({ fireId }, _, { load }) => required(load.fire(fireId)) }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
})

const MessageConnection = connectionOf(Message)

builder.queryField('messages', (t) =>
  t.field({
    type: MessageConnection,
    access: 'everyone',
    description: 'The messages of one conversation, newest first.',
    args: { conversationId: t.arg.string({ required: true }), ...pageArgs(t.arg) },
    resolve: (_, { conversationId, ...page }, context) =>
      listPage<Model.Message>(context, 'Message', page, messageListing(conversationId)),
  }),
)
