<View>
  <Labels name="label" toName="text">
    <Label value="answer"/>
  </Labels>
  <Text name="text" value="$text"/>
</View>
